/** The specs and results of training and scoring. */
@NullMarked
package dev.tenon.api.train;

import org.jspecify.annotations.NullMarked;
