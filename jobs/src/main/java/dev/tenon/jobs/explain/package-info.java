/**
 * Says what a join or a build has made of the rows of one key. It reads the input again, and
 * changes nothing in the output. Internal.
 */
@NullMarked
package dev.tenon.jobs.explain;

import org.jspecify.annotations.NullMarked;
