/**
 * Reading and writing TFRecord and CSV rows. Internal; it may use the API's types, and touches no
 * tracker.
 */
@NullMarked
package dev.tenon.records;

import org.jspecify.annotations.NullMarked;
