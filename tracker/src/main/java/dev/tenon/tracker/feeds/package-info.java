/**
 * Feeds and their readers, on the ledger. It reads the index of a job's blocks, and submits the
 * jobs that make one.
 */
@NullMarked
package dev.tenon.tracker.feeds;

import org.jspecify.annotations.NullMarked;
