/**
 * Which follower rows pair with a leader row, within a memory budget. It sees keys, never records.
 */
@NullMarked
package dev.tenon.engine.match;

import org.jspecify.annotations.NullMarked;
