package dev.tenon.tracker.state;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's result lies.
 *
 * @param replacedBy the first job that has written over it since, or null
 */
public record Output(List<String> paths, @Nullable Long replacedBy) {
  public static final Output NONE = new Output(List.of(), null);

  public Output at(List<String> more) {
    return paths.containsAll(more)
        ? this
        : new Output(Stream.concat(paths.stream(), more.stream()).distinct().toList(), replacedBy);
  }

  public Output replace(long job) {
    return replacedBy == null ? new Output(paths, job) : this;
  }
}
