/**
 * How rows get from one format into another, through typed columns, and how the records of an
 * output are put together. It knows no format. Internal.
 */
@NullMarked
package dev.tenon.formats.convert;

import org.jspecify.annotations.NullMarked;
