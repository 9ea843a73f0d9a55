/** References, counters and topics, and the listeners to them. */
@NullMarked
package dev.tenon.tracker.shared;

import org.jspecify.annotations.NullMarked;
