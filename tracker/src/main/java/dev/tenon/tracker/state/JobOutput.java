package dev.tenon.tracker.state;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's result lies.
 *
 * @param replacedBy the first job that has written over it since, or null
 */
public record JobOutput(List<String> paths, @Nullable Long replacedBy) {
  public static final JobOutput NONE = new JobOutput(List.of(), null);

  public JobOutput at(List<String> more) {
    return paths.containsAll(more)
        ? this
        : new JobOutput(
            Stream.concat(paths.stream(), more.stream()).distinct().toList(), replacedBy);
  }

  public JobOutput replace(long job) {
    return replacedBy == null ? new JobOutput(paths, job) : this;
  }
}
