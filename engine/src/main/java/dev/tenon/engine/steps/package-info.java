/**
 * The engine of {@code tenon build}. Only keys, times and row numbers of the leader are shuffled;
 * each step is worked out by key, and its answers go back by row number.
 */
@NullMarked
package dev.tenon.engine.steps;

import org.jspecify.annotations.NullMarked;
