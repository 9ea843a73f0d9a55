/**
 * One partition's join, from input files to blocks. Internal; it uses no tracker and no network.
 */
@NullMarked
package dev.tenon.join;

import org.jspecify.annotations.NullMarked;
