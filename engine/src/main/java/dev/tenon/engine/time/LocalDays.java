package dev.tenon.engine.time;

import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.rows.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;

/** The days of one zone, numbered from 1970. One thread uses one instance. */
public final class LocalDays {
  private static final long DAY = 86_400 * Times.MICROS_PER_SECOND;

  private final ZoneId zone;

  // The zone has one offset in this span, which spares most rows a look at its rules.
  private TimeSpan steady = TimeSpan.EMPTY;
  private long offset;

  public LocalDays(ZoneId zone) {
    this.zone = zone;
  }

  /** A time as the zone's clocks show it, in microseconds since they showed 1970. */
  public long local(long time) {
    if (!steady.contains(time)) {
      Instant instant = Times.instant(time);
      ZoneOffsetTransition before = zone.getRules().previousTransition(instant.plusNanos(1));
      ZoneOffsetTransition after = zone.getRules().nextTransition(instant);
      steady =
          new TimeSpan(
              before == null ? Long.MIN_VALUE : before.toEpochSecond() * Times.MICROS_PER_SECOND,
              after == null ? Long.MAX_VALUE : after.toEpochSecond() * Times.MICROS_PER_SECOND - 1);
      offset = zone.getRules().getOffset(instant).getTotalSeconds() * Times.MICROS_PER_SECOND;
    }
    return time + offset;
  }

  public long dayOf(long time) {
    return Math.floorDiv(local(time), DAY);
  }

  public boolean isMidnight(long time) {
    return local(time) % DAY == 0;
  }

  /** From a day's first microsecond to its last. */
  public TimeSpan bounds(long day) {
    return new TimeSpan(start(day), start(day + 1) - 1);
  }

  private long start(long day) {
    return Times.micros(LocalDate.ofEpochDay(day).atStartOfDay(zone));
  }
}
