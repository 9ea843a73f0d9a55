/** What every job that writes a folder checks before it deletes anything there. Internal. */
@NullMarked
package dev.tenon.jobs.output;

import org.jspecify.annotations.NullMarked;
