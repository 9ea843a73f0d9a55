/** The join as a job: its planner, and the claim on its output folder. Internal. */
@NullMarked
package dev.tenon.jobs.join;

import org.jspecify.annotations.NullMarked;
