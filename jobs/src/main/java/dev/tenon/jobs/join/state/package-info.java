/**
 * What a join keeps under {@code _tenon} in its output folder, and the plan that it follows. It
 * calls no tracker. Internal.
 */
@NullMarked
package dev.tenon.jobs.join.state;

import org.jspecify.annotations.NullMarked;
