/**
 * Rows as columns in memory, and their bytes in scratch files. It knows no format and no storage.
 */
@NullMarked
package dev.tenon.formats.batch;

import org.jspecify.annotations.NullMarked;
