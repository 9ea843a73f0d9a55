/** CSV as people save it, and its standard form. Internal. */
@NullMarked
package dev.tenon.formats.csv;

import org.jspecify.annotations.NullMarked;
