/**
 * Fedlearner's block format: names, metas, and writing blocks so that they appear whole. Internal.
 */
@NullMarked
package dev.tenon.formats.block;

import org.jspecify.annotations.NullMarked;
