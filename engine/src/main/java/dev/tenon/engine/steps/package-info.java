/**
 * The steps of a build, on batches. A step is broadcast, or the leader's keys meet its rows in
 * partitions and its answers go back by row number.
 */
@NullMarked
package dev.tenon.engine.steps;

import org.jspecify.annotations.NullMarked;
