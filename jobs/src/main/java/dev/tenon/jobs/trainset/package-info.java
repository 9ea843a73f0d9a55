/**
 * The job of {@code tenon build}: its file, its stages and stored state, its days, and its report.
 * The matching itself is in {@code dev.tenon.engine.steps}.
 */
@NullMarked
package dev.tenon.jobs.trainset;

import org.jspecify.annotations.NullMarked;
