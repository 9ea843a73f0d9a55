/** From pairs of keys to the records of blocks, and their counts. Internal. */
@NullMarked
package dev.tenon.join.write;

import org.jspecify.annotations.NullMarked;
