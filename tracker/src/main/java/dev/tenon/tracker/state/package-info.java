/** What the tracker stores, and the pure transitions between its states. No clock and no I/O. */
@NullMarked
package dev.tenon.tracker.state;

import org.jspecify.annotations.NullMarked;
