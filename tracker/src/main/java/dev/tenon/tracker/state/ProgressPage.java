package dev.tenon.tracker.state;

import dev.tenon.api.join.JoinProgress;
import java.util.Map;
import java.util.TreeMap;

/** What a run of a join's partitions have found so far, by partition. */
public record ProgressPage(Map<Integer, JoinProgress> partitions) {
  public static final int SIZE = 16;
  public static final ProgressPage EMPTY = new ProgressPage(Map.of());

  public ProgressPage with(int partition, JoinProgress progress) {
    Map<Integer, JoinProgress> next = new TreeMap<>(partitions);
    return progress.equals(next.put(partition, progress)) ? this : new ProgressPage(next);
  }
}
