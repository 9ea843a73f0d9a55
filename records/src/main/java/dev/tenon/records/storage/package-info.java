/** Files: where they may lie, and how they are listed, read and published. Internal. */
@NullMarked
package dev.tenon.records.storage;

import org.jspecify.annotations.NullMarked;
