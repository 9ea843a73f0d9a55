package dev.tenon.jobs.join.driver;

import java.util.HashMap;
import java.util.Map;

/**
 * Why a task cannot go on, and what wakes it.
 *
 * @param events each with its count from before the task looked
 * @param timeoutMillis 0 for none
 */
public record Pause(String reason, Map<String, Long> events, long timeoutMillis) {
  /**
   * This wait, which also ends with any of these events. Of two counts of one event, the earlier
   * holds.
   */
  public Pause or(Map<String, Long> others) {
    Map<String, Long> all = new HashMap<>(events);
    others.forEach((event, count) -> all.merge(event, count, Math::min));
    return new Pause(reason, all, timeoutMillis);
  }

  Pause atMost(long millis) {
    return new Pause(reason, events, timeoutMillis == 0 ? millis : Math.min(millis, timeoutMillis));
  }
}
