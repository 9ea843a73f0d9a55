package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.match.Rule;
import dev.tenon.records.Times;

/** From the least to the greatest of some times, in epoch microseconds. */
public record TimeSpan(long from, long to) {
  public static final TimeSpan EMPTY = new TimeSpan(Long.MAX_VALUE, Long.MIN_VALUE);
  static final TimeSpan ALL = new TimeSpan(Long.MIN_VALUE, Long.MAX_VALUE);

  /** What {@code --observed} says, or all time. */
  public static TimeSpan observed(JoinSpec spec) {
    if (spec.observed() == null) {
      return ALL;
    }
    String[] ends = spec.observed().split("\\.\\.", -1);
    TimeSpan span =
        new TimeSpan(
            ends[0].isEmpty() ? Long.MIN_VALUE : Times.micros(ends[0], spec.zone()),
            ends[1].isEmpty() ? Long.MAX_VALUE : Times.micros(ends[1], spec.zone()));
    if (span.none()) {
      throw badInput("--observed %s ends before it starts.", spec.observed());
    }
    return span;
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
}
