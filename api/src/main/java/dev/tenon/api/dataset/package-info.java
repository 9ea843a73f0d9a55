/** The blocks that jobs have written or indexed, and how to look them up. */
@NullMarked
package dev.tenon.api.dataset;

import org.jspecify.annotations.NullMarked;
