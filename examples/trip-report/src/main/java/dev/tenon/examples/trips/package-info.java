/** A job type that uses only the public API. README.md walks through it. */
@NullMarked
package dev.tenon.examples.trips;

import org.jspecify.annotations.NullMarked;
