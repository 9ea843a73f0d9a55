package dev.tenon.formats.rows;

import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a number counts when it stands for a time. Each name is a value of {@code --time-format}.
 */
enum NumberUnit {
  NANOS(1, TimeForm.NANOS),
  MICROS(1000, TimeForm.MICROS),
  MILLIS(1_000_000, TimeForm.MILLIS),
  SECONDS(1_000_000_000, TimeForm.SECONDS),
  /** Since 1970. */
  DAYS(86_400_000_000_000L, TimeForm.DAY_NUMBER),
  /** Days as spreadsheets count them. */
  EXCEL(86_400_000_000_000L, TimeForm.DAY_NUMBER);

  /** Epoch seconds reach this in the year 5138, and milliseconds passed it in 1973. */
  private static final long LEAST_MILLIS = 100_000_000_000L;

  /** Databases write 9999-12-31 for "never". These epoch seconds lie around it, in any zone. */
  private static final long NEVER_FROM = 253_402_128_000L;

  private static final long NEVER_TO = 253_402_387_200L;

  /** That date in days since 1970, and as a spreadsheet's day. */
  private static final long NEVER_DAY = 2_932_896;

  static final long EXCEL_1970 = 25_569;

  final long nanos;
  final TimeForm form;

  NumberUnit(long nanos, TimeForm form) {
    this.nanos = nanos;
    this.form = form;
  }

  static @Nullable NumberUnit named(@Nullable String format) {
    return Stream.of(values())
        .filter(unit -> unit.name().toLowerCase(Locale.ROOT).equals(format))
        .findFirst()
        .orElse(null);
  }

  /** The unit of an epoch time, going by its size. */
  static NumberUnit of(long value) {
    long size = Math.abs(value);
    if (size < LEAST_MILLIS || isNever(value)) {
      return SECONDS;
    }
    if (size < LEAST_MILLIS * 1000 || isNever(value / 1000)) {
      return MILLIS;
    }
    return size < LEAST_MILLIS * 1_000_000 || isNever(value / 1_000_000) ? MICROS : NANOS;
  }

  private static boolean isNever(long seconds) {
    return seconds >= NEVER_FROM && seconds < NEVER_TO;
  }

  static boolean isDayNumber(long value) {
    return (value >= 10_000 && value <= 80_000)
        || value == NEVER_DAY
        || value == NEVER_DAY + EXCEL_1970;
  }
}
