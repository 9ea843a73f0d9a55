/**
 * Conditions in SQL: parsing, evaluating with SQL's nulls, and ruling rows out by their bounds.
 * Internal.
 */
@NullMarked
package dev.tenon.formats.sql;

import org.jspecify.annotations.NullMarked;
