/** Batches of keys and times, and the index in which they meet. It works in memory alone. */
@NullMarked
package dev.tenon.engine.index;

import org.jspecify.annotations.NullMarked;
