/** Files: where they may lie, and how they are listed, read and published. Internal. */
@NullMarked
package dev.tenon.storage;

import org.jspecify.annotations.NullMarked;
