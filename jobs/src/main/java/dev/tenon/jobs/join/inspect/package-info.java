/**
 * Looks at a join's output afterwards: verifies it, and tells later jobs about it. It changes
 * nothing there. Internal.
 */
@NullMarked
package dev.tenon.jobs.join.inspect;

import org.jspecify.annotations.NullMarked;
