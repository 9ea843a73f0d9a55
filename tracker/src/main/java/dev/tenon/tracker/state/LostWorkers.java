package dev.tenon.tracker.state;

import dev.tenon.api.WorkerView;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/** The workers that were lost last, by session. */
public record LostWorkers(Map<String, WorkerView.Lost> sessions) {
  public static final LostWorkers NONE = new LostWorkers(Map.of());
  private static final int KEPT = 50;

  public LostWorkers with(String session, WorkerView.Lost lost) {
    Map<String, WorkerView.Lost> next = new TreeMap<>(sessions);
    if (lost.equals(next.put(session, lost))) {
      return this;
    }
    if (next.size() > KEPT) {
      next.remove(
          Collections.min(
                  next.entrySet(), Comparator.comparingLong(entry -> entry.getValue().heardAt()))
              .getKey());
    }
    return new LostWorkers(next);
  }

  public LostWorkers without(String session) {
    Map<String, WorkerView.Lost> next = new TreeMap<>(sessions);
    return next.remove(session) == null ? this : new LostWorkers(next);
  }
}
