/** Key files: each row's key, time and place, without its payload. Joiners work on these alone. */
@NullMarked
package dev.tenon.engine.keys;

import org.jspecify.annotations.NullMarked;
