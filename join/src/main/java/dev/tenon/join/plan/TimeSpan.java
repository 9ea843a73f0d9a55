package dev.tenon.join.plan;

import dev.tenon.records.rows.Times;

/** From the least to the greatest of some times, in epoch microseconds. */
public record TimeSpan(long from, long to) {
  public static final TimeSpan EMPTY = new TimeSpan(Long.MAX_VALUE, Long.MIN_VALUE);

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
