/** The job that publishes a watched folder's files to its source. Internal. */
@NullMarked
package dev.tenon.jobs.watch;

import org.jspecify.annotations.NullMarked;
