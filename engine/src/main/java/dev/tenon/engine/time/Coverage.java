package dev.tenon.engine.time;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.TimeSpan;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Which days a log lacks. Only a steady log can be said to lack any, since a log of rare events has
 * empty days by nature.
 */
public final class Coverage {
  /** A day with so many rows shows that the log is busy. */
  private static final int BUSY_ROWS = 20;

  /** A few rows beyond a gap of more days than this have wrong times. */
  private static final int GAP_DAYS = 30;

  /** So many days show what a log is like apart from its gaps. */
  private static final int WEEK = 7;

  private final NavigableMap<Long, DayRows> days;
  private final Observed observed;
  private final long first;
  private final long last;
  private final boolean steady;

  /** Two days with one between them may as well be snapshots, on which a feature can rest. */
  private final boolean pair;

  /** The flag says whether the log lies in a folder for each day. */
  public Coverage(SortedMap<Long, DayRows> days, Observed observed, boolean dayFolders) {
    this.days = new TreeMap<>(days);
    this.observed = observed;
    long rows = rows(this.days);
    // Less than one in a hundred rows may be left outside, at both ends together.
    long spare = (rows - 1) / 100;
    last = days.isEmpty() ? -1 : innermost(this.days.descendingMap(), spare);
    first =
        days.isEmpty()
            ? 0
            : innermost(
                this.days.headMap(last, true), spare - rows(this.days.tailMap(last, false)));
    steady = !days.isEmpty() && isSteady(dayFolders);
    pair = days.size() == 2 && last - first == 2;
  }

  private static long rows(Map<Long, DayRows> days) {
    return days.values().stream().mapToLong(DayRows::rows).sum();
  }

  /**
   * Goes inwards from one end, to the last day that has a long gap and only spare rows outside it.
   */
  private static long innermost(NavigableMap<Long, DayRows> days, long spare) {
    long edge = days.firstKey();
    long previous = edge;
    long outside = 0;
    for (Map.Entry<Long, DayRows> day : days.entrySet()) {
      if (outside > spare) {
        break;
      }
      edge = Math.abs(day.getKey() - previous) > GAP_DAYS ? day.getKey() : edge;
      previous = day.getKey();
      outside += day.getValue().rows();
    }
    return edge;
  }

  private boolean isSteady(boolean dayFolders) {
    Map<Long, DayRows> inside = days.subMap(first, true, last, true);
    if (isSparse()) {
      return false;
    }
    long due = LongStream.rangeClosed(first, last).filter(day -> !observed.isQuiet(day)).count();
    List<DayRows> present =
        inside.entrySet().stream()
            .filter(day -> !observed.isQuiet(day.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    long busy = present.stream().filter(day -> day.rows() >= BUSY_ROWS).count();
    long lacking = due - present.size();
    // Neither outages nor a stray row after the log has stopped may turn the check off.
    long outage = isDaily() ? lacking : present.size() >= WEEK ? longestGap(inside.keySet()) : 0;
    return (due > 0 && busy * 10 >= due * 9)
        || (busy >= WEEK && busy * 10 >= (due - outage - 1) * 9)
        || (dayFolders && (lacking <= 1 || (lacking - outage) * 10 <= due - outage));
  }

  /**
   * Whether the log is written day after day for as long as it runs. Snapshots mostly lack a next
   * day, and a log of working days lacks its weekends, so their gaps are no outages.
   */
  private boolean isDaily() {
    List<Long> present =
        days.subMap(first, true, last, true).keySet().stream()
            .filter(day -> !observed.isQuiet(day))
            .toList();
    long followed =
        present.stream()
            .filter(day -> days.containsKey(day + 1) || observed.isQuiet(day + 1))
            .count();
    LongSummaryStatistics byWeekday =
        Stream.of(DayOfWeek.values())
            .filter(weekday -> !observed.weekdays().contains(weekday))
            .mapToLong(
                weekday ->
                    present.stream()
                        .filter(day -> LocalDate.ofEpochDay(day).getDayOfWeek() == weekday)
                        .count())
            .summaryStatistics();
    return present.size() >= WEEK
        && followed * 3 >= present.size() * 2L
        && byWeekday.getMin() * 4 >= byWeekday.getMax();
  }

  /** The days are in order, and quiet ones do not count. */
  private long longestGap(Set<Long> inside) {
    long longest = 0;
    long previous = first;
    for (long day : inside) {
      longest =
          Math.max(
              longest,
              LongStream.range(previous + 1, day).filter(one -> !observed.isQuiet(one)).count());
      previous = day;
    }
    return longest;
  }

  /**
   * From the first to the last of its times that are no strays, if it has rows on many of those
   * days.
   */
  public TimeSpan span() {
    return days.isEmpty() || isSparse()
        ? TimeSpan.EMPTY
        : new TimeSpan(
            requireNonNull(days.get(first)).earliest(), requireNonNull(days.get(last)).latest());
  }

  /** Even with six quiet weekdays such a log is mostly empty, and its span may be millennia. */
  private boolean isSparse() {
    return last - first
        > 10L * (days.subMap(first, true, last, true).size() + observed.dates().size() + 1);
  }

  /** The greatest time that is not after another, as far as the days show it. */
  public static long end(SortedMap<Long, DayRows> days, long now) {
    return days.values().stream()
        .mapToLong(day -> day.latest() <= now ? day.latest() : day.earliest())
        .filter(time -> time <= now)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /**
   * Those of the needed days that the log lacks.
   *
   * @param label whether the days before the log count too
   * @param forgiven how many days past its end do not count; the greatest int for all
   */
  public SortedSet<Long> missing(SortedSet<Long> needed, boolean label, int forgiven) {
    long spared =
        forgiven == Integer.MAX_VALUE
            ? Long.MAX_VALUE
            : LongStream.range(last + 1, last + 1 + 2 * GAP_DAYS)
                .filter(day -> !observed.isQuiet(day))
                .limit(forgiven)
                .max()
                .orElse(last);
    return needed.stream()
        .filter(
            day -> steady && (label || !pair) && !days.containsKey(day) && !observed.isQuiet(day))
        .filter(day -> day < first ? label : day <= last || day > spared)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /**
   * Whether the log has rows, or is quiet, on every needed day. More rows would not change that.
   */
  public boolean has(SortedSet<Long> needed) {
    return needed.stream().allMatch(day -> days.containsKey(day) || observed.isQuiet(day));
  }

  /** Such as "2024-03-02, 2024-03-05 to 2024-03-09". */
  public static String text(SortedSet<Long> days) {
    List<String> runs = new ArrayList<>();
    for (long day : days) {
      if (!days.contains(day - 1)) {
        long end = day;
        while (days.contains(end + 1)) {
          end++;
        }
        runs.add(
            LocalDate.ofEpochDay(day)
                + (end == day ? "" : (end == day + 1 ? ", " : " to ") + LocalDate.ofEpochDay(end)));
      }
    }
    return String.join(", ", runs.subList(0, Math.min(runs.size(), 10)))
        + (runs.size() > 10 ? " and more" : "");
  }
}
