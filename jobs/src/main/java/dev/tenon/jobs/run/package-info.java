/**
 * What joins and builds share on their way from a claimed run to its report: the stages, the tasks,
 * the scans of the input and the planner. It knows neither kind of job. Internal.
 */
@NullMarked
package dev.tenon.jobs.run;

import org.jspecify.annotations.NullMarked;
