/**
 * The job that runs commands. It is the only code that starts a process, and only one that its own
 * worker was configured with.
 */
@NullMarked
package dev.tenon.jobs.exec;

import org.jspecify.annotations.NullMarked;
