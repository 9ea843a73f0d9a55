/** What workers and masters say to each other. Internal. */
@NullMarked
package dev.tenon.tracker.lease;

import org.jspecify.annotations.NullMarked;
