/** The spec and the report of a join. */
@NullMarked
package dev.tenon.api.join;

import org.jspecify.annotations.NullMarked;
