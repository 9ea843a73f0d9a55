package dev.tenon.engine.time;

import dev.tenon.api.Span;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;

/**
 * The times of the rows that a leader row can get. Its edges have the leader row's own nanoseconds.
 *
 * @param zone whose calendar the spans follow
 * @param delay how long after its time a row becomes known
 * @param before the window starts at the longest of these before the leader row
 * @param delaysStart whether the delay moves the start back too
 * @param withStart whether a row just at the start lies inside, as {@code withEnd} says of the end
 */
public record TimeWindow(
    ZoneId zone,
    Span delay,
    List<Span> before,
    Span after,
    boolean delaysStart,
    boolean withStart,
    boolean withEnd) {

  /** Of a timed join. */
  public static TimeWindow of(Rule rule) {
    return new TimeWindow(
        ZoneOffset.UTC,
        Span.ZERO,
        List.of(Span.fixed(rule.before())),
        Span.fixed(rule.after()),
        false,
        true,
        true);
  }

  public long start(long time) {
    long from = delaysStart ? delay.before(time, zone) : time;
    long start = from;
    for (int at = 0; at < before.size(); at++) {
      start = Math.min(start, before.get(at).before(from, zone));
    }
    return start;
  }

  public long end(long time) {
    return after.after(delay.before(time, zone), zone);
  }

  public long[] starts(long[] times) {
    return before.size() == 1 && !delaysStart
        ? before.get(0).before(times, zone)
        : Arrays.stream(times).map(this::start).toArray();
  }

  public long[] ends(long[] times) {
    return after.after(delay.before(times, zone), zone);
  }

  /** With {@link #endIn}, the places of a key's rows in the window of a leader row at this time. */
  public int firstIn(Index index, int key, long micros, int nanos) {
    return index.firstFrom(key, start(micros), nanos + (withStart ? 0 : 1));
  }

  /** This place is the first one after the window. */
  public int endIn(Index index, int key, long micros, int nanos) {
    return index.firstFrom(key, end(micros), nanos + (withEnd ? 1 : 0));
  }

  /** The last microsecond inside, for a leader row that has no nanoseconds. */
  public long last(long time) {
    return end(time) - (withEnd ? 0 : 1);
  }

  /** Whether a row lies before the window of a leader row. */
  public boolean startsAfter(long leader, int leaderNanos, long row, int rowNanos) {
    return compare(row, rowNanos, start(leader), leaderNanos) < (withStart ? 0 : 1);
  }

  public boolean endsBefore(long leader, int leaderNanos, long row, int rowNanos) {
    return compare(row, rowNanos, end(leader), leaderNanos) > (withEnd ? 0 : -1);
  }

  public boolean holds(long leader, int leaderNanos, long row, int rowNanos) {
    return !startsAfter(leader, leaderNanos, row, rowNanos)
        && !endsBefore(leader, leaderNanos, row, rowNanos);
  }

  /** Of two times, each in microseconds and the nanoseconds beyond them. */
  public static int compare(long one, int oneNanos, long other, int otherNanos) {
    return one != other ? Long.compare(one, other) : Integer.compare(oneNanos, otherNanos);
  }

  /** A span that holds the windows of all leader rows within another, under any calendar. */
  public TimeSpan reach(TimeSpan leaders) {
    long back = before.stream().mapToLong(Span::longest).max().orElse(0);
    return new TimeSpan(
        leaders.from() == Long.MIN_VALUE || back == Long.MAX_VALUE
            ? Long.MIN_VALUE
            : leaders.from() - back - (delaysStart ? delay.longest() : 0),
        leaders.to() == Long.MAX_VALUE
            ? Long.MAX_VALUE
            : leaders.to() - delay.shortest() + after.longest());
  }
}
