/**
 * What every format offers: a cursor over rows, their columns, and a way to write them. It knows no
 * format. Internal.
 */
@NullMarked
package dev.tenon.formats.rows;

import org.jspecify.annotations.NullMarked;
