package dev.tenon.api;

import org.jspecify.annotations.Nullable;

/** Which jobs to list. A null asks for any. */
public record JobFilter(JobView.@Nullable State state, @Nullable String type) {
  public static final JobFilter ALL = new JobFilter(null, null);
}
