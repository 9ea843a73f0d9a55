/**
 * The options of the built-in jobs. Each is declared once, as an {@link dev.tenon.api.spec.Option}
 * on a component of its spec, and this package reads, checks, writes and describes any spec by
 * those declarations. It does no I/O.
 */
@NullMarked
package dev.tenon.api.spec;

import org.jspecify.annotations.NullMarked;
