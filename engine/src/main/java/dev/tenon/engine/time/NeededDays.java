package dev.tenon.engine.time;

import dev.tenon.api.Span;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.rows.Times;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Works out which days of a log the leader's rows depend on.
 *
 * @param daysBack how far before its end a window is checked: 0 for only the day that it ends on
 */
public record NeededDays(TimeWindow window, ZoneId zone, int daysBack) {
  /** A hole in the distant past changes a long history little, and old logs have many. */
  public static final int HISTORY = 30;

  public static final int WHOLE_WINDOW = 36_600;

  /** Each span holds the times of one day's leader rows. */
  public SortedSet<Long> of(List<TimeSpan> leaders) {
    LocalDays days = new LocalDays(zone);
    NavigableSet<Long> needed = new TreeSet<>();
    for (TimeSpan rows : leaders) {
      if (Times.isOrdinary(rows.from())) {
        long end = window.end(rows.from());
        long start =
            Math.max(window.start(rows.from()), new Span(0, daysBack, 0).before(end, zone));
        long last = days.dayOf(daysBack == 0 ? window.end(rows.to()) : window.last(rows.to()));
        long first =
            Math.max(days.dayOf(start), needed.isEmpty() ? Long.MIN_VALUE : needed.last() + 1);
        LongStream.rangeClosed(first, last).forEach(needed::add);
      }
    }
    return needed;
  }

  /**
   * For each of a leader's days in order, the times of its rows that are kept.
   *
   * @param bounds outside which none is
   * @param uncensored holds of the times up to some time, and of no later one
   */
  public static List<TimeSpan> kept(
      Collection<DayRows> leader, TimeSpan bounds, LongPredicate uncensored) {
    List<TimeSpan> kept = new ArrayList<>();
    for (DayRows day : leader) {
      long from = Math.max(day.earliest(), bounds.from());
      long to = Math.min(day.latest(), bounds.to());
      if (from <= to && uncensored.test(from)) {
        for (long good = from; good < to; ) {
          long middle = to - (to - good) / 2;
          if (uncensored.test(middle)) {
            good = middle;
          } else {
            to = middle - 1;
          }
        }
        kept.add(new TimeSpan(from, to));
      }
    }
    return kept;
  }
}
