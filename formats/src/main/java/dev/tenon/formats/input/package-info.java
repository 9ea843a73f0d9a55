/**
 * From a path to rows: listing, unpacking, the registered formats, and ranges of large files.
 * Internal.
 */
@NullMarked
package dev.tenon.formats.input;

import org.jspecify.annotations.NullMarked;
