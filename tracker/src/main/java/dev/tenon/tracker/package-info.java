/** The way into the tracker for Java programs. Its sub-packages are internal. */
@NullMarked
package dev.tenon.tracker;

import org.jspecify.annotations.NullMarked;
