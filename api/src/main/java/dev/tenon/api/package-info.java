/** The public Java API: jobs, their views and errors, and the tracker. It does no I/O. */
@NullMarked
package dev.tenon.api;

import org.jspecify.annotations.NullMarked;
