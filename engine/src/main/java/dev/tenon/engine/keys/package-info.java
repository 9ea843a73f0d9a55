/**
 * Scratch files in parts: of batches for a build, and of each row's key, time and place for a join.
 */
@NullMarked
package dev.tenon.engine.keys;

import org.jspecify.annotations.NullMarked;
