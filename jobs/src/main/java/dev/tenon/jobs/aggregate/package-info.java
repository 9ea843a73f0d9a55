/**
 * Group-by as a job: tasks scan ranges of the input into sorted runs, and one task merges them. It
 * writes only under its own scratch folder, and each attempt writes only files of its own.
 */
@NullMarked
package dev.tenon.jobs.aggregate;

import org.jspecify.annotations.NullMarked;
