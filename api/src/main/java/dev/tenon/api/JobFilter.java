package dev.tenon.api;

import org.jspecify.annotations.Nullable;

/**
 * Which jobs to list. A null asks for any.
 *
 * @param text the job's number, or a part of its key, spec or failure in any letter case
 */
public record JobFilter(
    JobView.@Nullable State state, @Nullable String type, @Nullable String text) {
  public static final JobFilter ALL = new JobFilter(null, null, null);
}
