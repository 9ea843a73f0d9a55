/**
 * Sources and their publications, on the ledger. It reads jobs, and changes none but by submitting
 * a watcher.
 */
@NullMarked
package dev.tenon.tracker.sources;

import org.jspecify.annotations.NullMarked;
