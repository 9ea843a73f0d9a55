/**
 * The job that removes an output. It deletes only what another job has a record of having written.
 */
@NullMarked
package dev.tenon.jobs.delete;

import org.jspecify.annotations.NullMarked;
