/**
 * What a join and a build both find out before they publish: where a log ends, which days it lacks,
 * and whether the input has two readings. It reads input and writes nothing. Internal.
 */
@NullMarked
package dev.tenon.jobs.checks;

import org.jspecify.annotations.NullMarked;
