/**
 * A worker: it pulls tasks into its slots, runs them through the job-type SPI, and keeps its
 * heartbeats up. Internal.
 */
@NullMarked
package dev.tenon.worker;

import org.jspecify.annotations.NullMarked;
