/** JSON lines: one object on each line. Internal. */
@NullMarked
package dev.tenon.formats.jsonl;

import org.jspecify.annotations.NullMarked;
