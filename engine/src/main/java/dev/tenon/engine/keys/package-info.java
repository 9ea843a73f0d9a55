/** Scratch files of batches, in parts. A join's have each row's key, time and place. */
@NullMarked
package dev.tenon.engine.keys;

import org.jspecify.annotations.NullMarked;
