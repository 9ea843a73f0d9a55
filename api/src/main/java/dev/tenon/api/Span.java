package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A length of time, whose months and days are those of a calendar. */
public record Span(int months, int days, long micros) {
  public static final Span ZERO = new Span(0, 0, 0);

  /** It reaches back to any time. */
  public static final Span ALL = new Span(0, 0, Long.MAX_VALUE);

  private static final long DAY = 86_400 * 1_000_000L;
  private static final long MAX_DAYS = 36_500;
  private static final long MAX_MONTHS = 1200;

  /** How far a clock change can stretch or shorten a span. */
  private static final long CLOCK_CHANGE = DAY / 8;

  private static final Pattern FORM = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?) ?([A-Za-z]+)");
  private static final Map<String, Long> MICROS =
      Map.of(
          "ms",
          1000L,
          "s",
          DAY / 86_400,
          "m",
          DAY / 1440,
          "h",
          DAY / 24,
          "d",
          DAY,
          "w",
          7 * DAY,
          "mo",
          30 * DAY,
          "y",
          365 * DAY);

  /** Such as {@code 90s}, {@code 7d} or {@code 3mo}. */
  public static Span of(String text) {
    if (text.equals("0")) {
      return ZERO;
    }
    Matcher form = FORM.matcher(text);
    String unit = form.matches() ? form.group(2).toLowerCase(Locale.ROOT) : "";
    if (!MICROS.containsKey(unit)) {
      throw badInput("'%s' is not like 90s, 15m, 1h, 7d, 2w, 3mo or 1y", text);
    }
    if (form.group(2).equals("M")) {
      throw badInput("'%s' could be months or minutes; write %2$smo or %2$sm", text, form.group(1));
    }
    BigDecimal count = new BigDecimal(form.group(1));
    BigDecimal length = count.multiply(BigDecimal.valueOf(MICROS.get(unit)));
    if (length.compareTo(BigDecimal.valueOf((unit.equals("mo") ? MAX_MONTHS * 30 : MAX_DAYS) * DAY))
        > 0) {
      throw badInput("a span of time lies between 0 and 36500d.");
    }
    if (unit.equals("mo") || unit.equals("y")) {
      BigDecimal months = count.multiply(BigDecimal.valueOf(unit.equals("y") ? 12 : 1));
      if (months.stripTrailingZeros().scale() > 0) {
        throw badInput("'%s' is no whole number of months; write it in days", text);
      }
      return new Span(months.intValue(), 0, 0);
    }
    long micros = length.movePointLeft(3).setScale(0, RoundingMode.HALF_UP).longValue() * 1000;
    return MICROS.get(unit) < DAY ? fixed(micros) : new Span(0, (int) (micros / DAY), micros % DAY);
  }

  public static Span of(Duration length) {
    return of(length.toMillis() + "ms");
  }

  /** Its days or its months are those of the calendar, and it cannot have both. */
  public static Span of(Period length) {
    long days = length.get(ChronoUnit.DAYS);
    if (days != 0 && length.toTotalMonths() != 0) {
      throw badInput("A span has months or days, and %s has both.", length);
    }
    return of(days == 0 ? length.toTotalMonths() + "mo" : days + "d");
  }

  public static Span fixed(long micros) {
    return new Span(0, 0, micros);
  }

  /** Its length where there is no calendar: a year has 365 days, and any other month 30. */
  public long usualMicros() {
    return (months / 12 * 365L + months % 12 * 30L + days) * DAY + micros;
  }

  /** The same span, but with its days as hours if the zone's days all have 24. */
  public Span in(ZoneId zone) {
    return zone.getRules().isFixedOffset() ? new Span(months, 0, days * DAY + micros) : this;
  }

  private boolean isFixed() {
    return months == 0 && days == 0;
  }

  /** No calendar makes it longer than this. */
  public long longest() {
    return isFixed() ? micros : (months * 31L + days) * DAY + micros + CLOCK_CHANGE;
  }

  public long shortest() {
    return isFixed() ? micros : (months * 28L + days) * DAY + micros - CLOCK_CHANGE;
  }

  /** The time that lies this span after another. Past a month's end it is that month's last day. */
  public long after(long time, ZoneId zone) {
    return moved(time, zone, 1) + micros;
  }

  public long before(long time, ZoneId zone) {
    return micros == Long.MAX_VALUE ? Long.MIN_VALUE : moved(time, zone, -1) - micros;
  }

  /** As {@link #before(long, ZoneId)}, for many times. It may return the same array. */
  public long[] before(long[] times, ZoneId zone) {
    return equals(ZERO) ? times : each(times, time -> before(time, zone), -micros);
  }

  /** As {@link #after(long, ZoneId)}, for many times. It may return the same array. */
  public long[] after(long[] times, ZoneId zone) {
    return equals(ZERO) ? times : each(times, time -> after(time, zone), micros);
  }

  private long[] each(long[] times, LongUnaryOperator byCalendar, long fixed) {
    if (!isFixed() || equals(ALL)) {
      return Arrays.stream(times).map(byCalendar).toArray();
    }
    long[] moved = new long[times.length];
    for (int at = 0; at < times.length; at++) {
      moved[at] = times[at] + fixed;
    }
    return moved;
  }

  private long moved(long time, ZoneId zone, long sign) {
    if (isFixed()) {
      return time;
    }
    ZonedDateTime moved =
        Instant.EPOCH
            .plus(time, ChronoUnit.MICROS)
            .atZone(zone)
            .plusMonths(sign * months)
            .plusDays(sign * days);
    return moved.toEpochSecond() * 1_000_000 + moved.getNano() / 1000;
  }

  /** As {@link #of(String)} reads it. */
  @Override
  public String toString() {
    if (equals(ALL)) {
      return "all";
    }
    if (!isFixed()) {
      return months != 0
          ? months + "mo"
          : BigDecimal.valueOf(days * DAY + micros)
                  .divide(BigDecimal.valueOf(DAY), 9, RoundingMode.HALF_UP)
                  .stripTrailingZeros()
                  .toPlainString()
              + "d";
    }
    String unit =
        Stream.of("h", "m", "s")
            .filter(large -> micros % requireNonNull(MICROS.get(large)) == 0)
            .findFirst()
            .orElse("ms");
    return micros / requireNonNull(MICROS.get(unit)) + unit;
  }
}
