/**
 * The join as a job: its planner, its tasks, what it keeps in the output folder, and the check of
 * that folder. Internal.
 */
@NullMarked
package dev.tenon.jobs.join;

import org.jspecify.annotations.NullMarked;
