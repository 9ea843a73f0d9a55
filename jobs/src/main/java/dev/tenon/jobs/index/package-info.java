/** The job that enters a folder of blocks in the tracker's index, whoever wrote it. */
@NullMarked
package dev.tenon.jobs.index;

import org.jspecify.annotations.NullMarked;
