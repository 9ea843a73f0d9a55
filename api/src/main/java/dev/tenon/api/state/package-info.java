/** Durable state that programs and tasks share: references, counters and topics. */
@NullMarked
package dev.tenon.api.state;

import org.jspecify.annotations.NullMarked;
