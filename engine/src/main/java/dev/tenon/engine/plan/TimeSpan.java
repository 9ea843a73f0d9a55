package dev.tenon.engine.plan;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Times;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** From the least to the greatest of some times, in epoch microseconds. */
public record TimeSpan(long from, long to) {
  public static final TimeSpan EMPTY = new TimeSpan(Long.MAX_VALUE, Long.MIN_VALUE);

  public static final TimeSpan ALL = new TimeSpan(Long.MIN_VALUE, Long.MAX_VALUE);

  /**
   * Of {@code --from} and {@code --to}, of which the second is left out; null if neither is given.
   */
  public static @Nullable TimeSpan bounds(@Nullable String from, @Nullable String to, String zone) {
    TimeSpan span =
        new TimeSpan(
            from == null ? Long.MIN_VALUE : Times.micros(from, zone),
            to == null ? Long.MAX_VALUE : Times.micros(to, zone) - 1);
    if (span.none()) {
      throw badInput("--to %s must be later than --from %s; the end itself is left out.", to, from);
    }
    return from == null && to == null ? null : span;
  }

  /** Of {@code FROM..TO}, where either may be missing. */
  public static TimeSpan observed(String text, String zone) {
    String[] ends = text.split("\\.\\.", -1);
    if (ends.length != 2) {
      throw badInput("--observed takes all, or FROM..TO, such as 2024-01-01..2024-02-01.");
    }
    TimeSpan span =
        new TimeSpan(
            ends[0].isEmpty() ? Long.MIN_VALUE : Times.micros(ends[0], zone),
            ends[1].isEmpty() ? Long.MAX_VALUE : Times.micros(ends[1], zone));
    if (span.none()) {
      throw badInput("--observed %s ends before it starts.", text);
    }
    return span;
  }

  public boolean contains(long time) {
    return from <= time && time <= to;
  }

  /** With so much more on each side. An open end stays open. */
  public TimeSpan widened(long before, long after) {
    return new TimeSpan(
        from == Long.MIN_VALUE ? from : from - before, to == Long.MAX_VALUE ? to : to + after);
  }

  public boolean none() {
    return from > to;
  }

  public TimeSpan plus(TimeSpan more) {
    return new TimeSpan(Math.min(from, more.from), Math.max(to, more.to));
  }

  /** Whether the window of a leader row with this time lies inside. */
  public boolean covers(long time, Rule rule) {
    return !rule.timed() || (from <= time - rule.before() && time + rule.after() <= to);
  }

  /** In the form of {@code --observed}. */
  public String text() {
    return Times.text(from) + ".." + Times.text(to);
  }

  /** From the least of some times to the greatest. */
  public static TimeSpan of(long[] times) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (long time : times) {
      least = Math.min(least, time);
      greatest = Math.max(greatest, time);
    }
    return new TimeSpan(least, greatest);
  }

  /** Returns the tests of a time against its start and against its end. */
  public List<LongPredicate> edges() {
    return List.of(time -> time < from, time -> time > to);
  }
}
