/** Sources: named, partitioned inputs that may still grow. */
@NullMarked
package dev.tenon.api.source;

import org.jspecify.annotations.NullMarked;
