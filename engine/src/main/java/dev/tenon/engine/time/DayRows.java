package dev.tenon.engine.time;

import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The rows that a log has on one day: the least and the greatest of their times, and their number.
 */
public record DayRows(long earliest, long latest, long rows) {
  public DayRows plus(DayRows more) {
    return new DayRows(
        Math.min(earliest, more.earliest), Math.max(latest, more.latest), rows + more.rows);
  }

  /** Of two parts of a log, each by its day's number. */
  public static SortedMap<Long, DayRows> sum(
      SortedMap<Long, DayRows> some, SortedMap<Long, DayRows> more) {
    SortedMap<Long, DayRows> all = new TreeMap<>(some);
    more.forEach((day, rows) -> all.merge(day, rows, DayRows::plus));
    return all;
  }
}
