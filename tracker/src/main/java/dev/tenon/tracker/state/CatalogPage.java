package dev.tenon.tracker.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.JobView;
import java.util.Map;
import java.util.TreeMap;

/**
 * The type and end of a run of ended jobs, by number, so that they can be counted and filtered
 * without reading each.
 */
public record CatalogPage(Map<Long, Line> jobs) {
  public static final int SIZE = 256;
  public static final CatalogPage EMPTY = new CatalogPage(Map.of());

  public record Line(String type, JobView.State state, int round) {}

  /** An earlier round's end, arriving late, changes nothing. */
  public CatalogPage note(Job job) {
    Map<Long, Line> next = new TreeMap<>(jobs);
    Job.End end = requireNonNull(job.end());
    next.merge(
        job.id(),
        new Line(job.request().type(), end.state(), job.round()),
        (old, fresh) -> old.round() > fresh.round() ? old : fresh);
    if (end.expired()) {
      next.remove(job.id());
    }
    return next.equals(jobs) ? this : new CatalogPage(next);
  }
}
