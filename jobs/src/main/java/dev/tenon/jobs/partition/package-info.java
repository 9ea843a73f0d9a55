/** Writing flat input as partition folders. Internal. */
@NullMarked
package dev.tenon.jobs.partition;

import org.jspecify.annotations.NullMarked;
