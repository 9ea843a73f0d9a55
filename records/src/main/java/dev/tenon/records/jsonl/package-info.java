/** JSON lines: one object on each line. Internal. */
@NullMarked
package dev.tenon.records.jsonl;

import org.jspecify.annotations.NullMarked;
