/** The database that entries are written through to. Internal. */
@NullMarked
package dev.tenon.tracker.sql;

import org.jspecify.annotations.NullMarked;
