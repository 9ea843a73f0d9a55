/**
 * Jobs, their tasks and their outputs, and the workers that run them. It knows feeds only as
 * entries that an overwrite ends.
 */
@NullMarked
package dev.tenon.tracker.jobs;

import org.jspecify.annotations.NullMarked;
