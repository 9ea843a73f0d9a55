/** Views, buffers and tables of bytes for hot loops. They know no format. Internal. */
@NullMarked
package dev.tenon.storage.bytes;

import org.jspecify.annotations.NullMarked;
