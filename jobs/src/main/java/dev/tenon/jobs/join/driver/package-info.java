/**
 * The one driver of a partition, and its parts: who supplies keys, what a step does with them, and
 * who takes the blocks. Internal.
 */
@NullMarked
package dev.tenon.jobs.join.driver;

import org.jspecify.annotations.NullMarked;
