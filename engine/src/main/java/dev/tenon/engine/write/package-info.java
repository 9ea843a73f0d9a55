/** From pairs of keys to the records of blocks, and their counts. Internal. */
@NullMarked
package dev.tenon.engine.write;

import org.jspecify.annotations.NullMarked;
