/**
 * Windows of time around a leader row, and which days a log covers. It reads no file and no clock.
 * Internal.
 */
@NullMarked
package dev.tenon.engine.time;

import org.jspecify.annotations.NullMarked;
