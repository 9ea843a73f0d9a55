package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.Objects;
import java.util.function.Function;

/**
 * The times that a reader needs, in epoch microseconds with both ends. Folders and row groups
 * beyond them go unread.
 */
public record Reach(String column, long from, long to) {
  /** A clock change can put a later local time this far before an earlier one. */
  private static final long CLOCK_CHANGE_MICROS = 3 * 3600 * Times.MICROS_PER_SECOND;

  /** False only if no row within these bounds can have such a time. */
  public boolean mayHold(Function<String, Bounds> bounds, InputSpec spec) {
    Bounds known = bounds.apply(column);
    String zone = requireNonNullElse(spec.zone(), "UTC");
    Times least = new Times(zone, spec.timeFormat());
    Times greatest = new Times(zone, spec.timeFormat());
    if (!least.read(known.least()) || !greatest.read(known.greatest())) {
      return true;
    }
    boolean single = Objects.equals(known.least(), known.greatest());
    long slack = single || ZoneId.of(zone).getRules().isFixedOffset() ? 0 : CLOCK_CHANGE_MICROS;
    return !(single
            || (least.is(TimeForm.CALENDAR_DIGITS) == greatest.is(TimeForm.CALENDAR_DIGITS)
                && sortsAsTime(known, spec)))
        || (least.micros - slack <= to && greatest.micros + slack >= from);
  }

  /**
   * Text does not. Integers do while they have equally many digits, since those give their unit.
   */
  private static boolean sortsAsTime(Bounds known, InputSpec spec) {
    return known.least() instanceof Temporal
        || (known.least() instanceof Long low
            && known.greatest() instanceof Long high
            && low >= 0
            && low.toString().length() == high.toString().length()
            && (spec.timeFormat() == null
                || spec.timeFormat()
                    .matches("seconds|millis|micros|nanos|days|excel|yyyyMMdd(HH(mm(ss)?)?)?")));
  }
}
