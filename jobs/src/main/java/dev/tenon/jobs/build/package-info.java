/**
 * The job of {@code tenon build}: its file, its stages and stored state, its days, and its report.
 * The matching itself is in {@code dev.tenon.join.build}.
 */
@NullMarked
package dev.tenon.jobs.build;

import org.jspecify.annotations.NullMarked;
