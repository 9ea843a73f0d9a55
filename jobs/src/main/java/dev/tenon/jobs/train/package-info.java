/** Logistic regression in rounds, per-entity models on top of it, and scoring. */
@NullMarked
package dev.tenon.jobs.train;

import org.jspecify.annotations.NullMarked;
