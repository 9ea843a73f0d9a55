package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads event times in the forms that logs and people write them. One thread uses one instance. */
public final class Times {
  /** In place of a stamp or an instant, for a row that has no time. */
  public static final long NONE = Long.MIN_VALUE;

  /** Later than any other time, and small enough that windows can be added to it. */
  public static final long INFINITY = Long.MAX_VALUE / 4;

  public static final long MICROS_PER_SECOND = 1_000_000;

  /** The start of the year 9000. A later time stands for "never". */
  public static final long NEVER = 221_845_392_000L * MICROS_PER_SECOND;

  /** The start of the year 2. An earlier time stands for "always". */
  private static final long ALWAYS = -62_104_060_800L * MICROS_PER_SECOND;

  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long SECONDS_PER_DAY = 86_400;
  private static final Pattern FRACTIONAL = Pattern.compile("-?[0-9]{1,18}\\.[0-9]{0,18}");

  /** What digits alone could also mean, by their number. */
  private static final Map<Integer, String> HOUR_STAMPS =
      Map.of(8, "yyMMddHH", 10, "yyyyMMddHH", 12, "yyyyMMddHHmm");

  private final ZoneId zone;
  private final @Nullable ZoneOffset fixedOffset;
  private final InputSpec.@Nullable ClockChange clockChange;
  private final @Nullable NumberUnit unit;
  private final @Nullable DateTimeFormatter pattern;

  /** The last time as block names show it: an integer as written, else epoch seconds. */
  public long stamp;

  /** The last time in epoch microseconds, rounded down. */
  public long micros;

  /** The nanoseconds that it has beyond {@link #micros}. */
  public int nanos;

  /**
   * How many microseconds later the last time could be, or earlier if negative. It is 0 unless a
   * clock change repeats or skips that time and no option says which instant is meant.
   */
  public long shift;

  /** The {@link TimeForm#bit}s of the last time. */
  public int forms;

  /** The zone that it has named, if it is {@link TimeForm#ZONED}. */
  public ZoneId named = ZoneOffset.UTC;

  /**
   * The format names a unit such as {@code millis}, is a java.time pattern, or is null to go by
   * form.
   */
  public Times(String zone, @Nullable String format) {
    this(zone, format, null);
  }

  /** Reads times as an input's options say. */
  public Times(InputSpec spec) {
    this(requireNonNullElse(spec.zone(), "UTC"), spec.timeFormat(), spec.clockChange());
  }

  private Times(String zone, @Nullable String format, InputSpec.@Nullable ClockChange clockChange) {
    this.clockChange = clockChange;
    this.zone = ZoneId.of(zone);
    fixedOffset = this.zone.normalized() instanceof ZoneOffset offset ? offset : null;
    unit = NumberUnit.named(format);
    pattern = format == null || unit != null ? null : pattern(format);
  }

  private static DateTimeFormatter pattern(String format) {
    try {
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(format)
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw badInput(
          "--time-format takes seconds, millis, micros, nanos, days, excel or a pattern such as"
              + " dd/MM/yyyy HH:mm (%s).",
          e.getMessage());
    }
  }

  /** A time that a user typed. */
  public static long micros(String text, String zone) {
    Times times = new Times(zone, null);
    if (!times.read(Bytes.of(text))) {
      throw badInput(
          "'%s' is no time; write it like 2024-03-02T10:00:00Z, or as epoch seconds.", text);
    }
    return times.micros;
  }

  public static String text(long micros) {
    return Math.abs(micros) == INFINITY
        ? (micros < 0 ? "-infinity" : "infinity")
        : instant(micros).toString();
  }

  public static Instant instant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND), Math.floorMod(micros, MICROS_PER_SECOND) * 1000);
  }

  /** Of a time that is at most a few thousand years beyond {@link #INFINITY}. */
  public static long micros(ZonedDateTime time) {
    return time.toEpochSecond() * MICROS_PER_SECOND + time.get(ChronoField.MICRO_OF_SECOND);
  }

  /** The pattern under which a time of digits alone reads as a date with an hour, or null. */
  public static @Nullable String hourStamp(Slice text) {
    String form = HOUR_STAMPS.get(text.length);
    long value = digits(text);
    boolean plausible =
        form != null
            && value > 0
            && (text.length == 8
                || (text.toString().compareTo("1990") > 0
                    && text.toString().compareTo("2100") < 0));
    return plausible && new Times("UTC", form).read(text) ? form : null;
  }

  /** Whether the last time has this form. */
  public boolean is(TimeForm form) {
    return (forms & form.bit()) != 0;
  }

  /**
   * Each {@code read} says whether it was given a time. This one takes any of the {@link Values}.
   */
  public boolean read(@Nullable Object value) {
    if (value instanceof Instant instant) {
      return readInstant(instant.getEpochSecond(), instant.getNano(), true);
    }
    if (value instanceof LocalDateTime time) {
      return readInstant(
          time.toEpochSecond(ZoneOffset.UTC), time.get(ChronoField.NANO_OF_SECOND), false);
    }
    if (value instanceof LocalDate date) {
      read(date.atStartOfDay());
      forms = forms == 0 ? 0 : TimeForm.NAIVE.bit() | TimeForm.DATE.bit();
      return true;
    }
    if (value instanceof Number number && !(value instanceof Long)) {
      // A float has too few digits for an epoch time.
      BigDecimal exact = value instanceof Float ? null : Numeral.exact(number);
      return exact != null && read(Bytes.of(exact.stripTrailingZeros().toPlainString()));
    }
    return value != null && read(Bytes.of(Values.text(value)));
  }

  /** A typed time, which is in this reader's zone unless it is in UTC. */
  public boolean readInstant(long seconds, int nanoOfSecond, boolean utc) {
    begin();
    if (utc || isFar(seconds)) {
      set(seconds, nanoOfSecond);
    } else if (fixedOffset != null) {
      set(seconds - fixedOffset.getTotalSeconds(), nanoOfSecond);
    } else {
      fromLocal(LocalDateTime.ofEpochSecond(seconds, nanoOfSecond, ZoneOffset.UTC), null, false);
    }
    boolean midnight = !utc && nanoOfSecond == 0 && seconds % SECONDS_PER_DAY == 0;
    forms =
        isSentinel()
            ? 0
            : (utc ? TimeForm.UTC : TimeForm.NAIVE).bit()
                | (shift == 0 ? 0 : TimeForm.SHIFTED.bit())
                | (midnight ? TimeForm.MIDNIGHT : TimeForm.CLOCK).bit();
    stamp = Math.floorDiv(micros, MICROS_PER_SECOND);
    return true;
  }

  /** "Never" and "always" say nothing of how the other times of a column are written. */
  private boolean isSentinel() {
    return !isOrdinary(micros);
  }

  /** Whether a time is neither "never" nor "always". */
  public static boolean isOrdinary(long micros) {
    return micros > ALWAYS && micros < NEVER;
  }

  private static boolean isFar(long seconds) {
    return seconds >= INFINITY / MICROS_PER_SECOND || seconds <= -INFINITY / MICROS_PER_SECOND;
  }

  private void set(long seconds, long nanoOfSecond) {
    boolean far = isFar(seconds);
    micros =
        far ? Long.signum(seconds) * INFINITY : seconds * MICROS_PER_SECOND + nanoOfSecond / 1000;
    nanos = far ? 0 : (int) (nanoOfSecond % 1000);
  }

  private void begin() {
    shift = 0;
    forms = 0;
  }

  public boolean read(long integer) {
    begin();
    return pattern == null ? fromNumber(integer, 0) : read(new Bytes().putDecimal(integer));
  }

  public boolean read(Slice text) {
    begin();
    long integer = digits(text);
    if (integer != NONE && pattern == null) {
      return fromNumber(integer, 0);
    }
    try {
      TimeText common = pattern == null ? TimeText.ofCommon(text) : null;
      if (common != null) {
        fromLocal(common.local(), common.zone(), false);
      } else if (text.length == 0 || !fromText(text.toString().strip())) {
        return false;
      }
    } catch (DateTimeException | ArithmeticException e) {
      return false;
    }
    stamp = integer != NONE ? integer : Math.floorDiv(micros, MICROS_PER_SECOND);
    return true;
  }

  private static long digits(Slice text) {
    int end = text.offset + text.length;
    boolean minus = text.length > 1 && text.array[text.offset] == '-';
    long value = 0;
    for (int at = text.offset + (minus ? 1 : 0); at < end; at++) {
      int digit = text.array[at] - '0';
      if (digit < 0 || digit > 9) {
        return NONE;
      }
      value = value * 10 + digit;
    }
    return text.length == 0 || text.length > 19 || value < 0 ? NONE : minus ? -value : value;
  }

  /**
   * Returns how many microseconds each of the numbers between two counts, if all are read alike and
   * have the same forms, and else 0. That holds from 1983 to 2285, where none resembles a date.
   */
  public long microsOfUnit(long least, long greatest) {
    long nanosEach = unitOf(least).nanos;
    long perSecond = NANOS_PER_SECOND / nanosEach;
    return pattern == null
            && perSecond > 0
            && least >= 400_000_000L * perSecond
            && greatest / perSecond < 10_000_000_000L
        ? nanosEach / 1000
        : 0;
  }

  private NumberUnit unitOf(long value) {
    return unit != null ? unit : NumberUnit.of(value);
  }

  /** The nanoseconds are those of a fraction of the number's unit. */
  private boolean fromNumber(long value, long moreNanos) {
    stamp = value;
    if (unit == null
        && ((value >= 1900_00_00 && value < 2200_00_00) || value == 9999_12_31)
        && fromCalendarDigits(value, 0, 0, true)) {
      return true;
    }
    if (unit == null
        && ((value >= 1900_00_00_000000L && value < 2200_00_00_000000L)
            || value / 1_000_000 == 9999_12_31)) {
      // By its size the fraction was taken as a millisecond's, but it is a second's.
      return fromCalendarDigits(
          value / 1_000_000, (int) (value % 1_000_000), (int) (moreNanos * 1000), false);
    }
    NumberUnit counted = unitOf(value);
    if (counted.nanos > NANOS_PER_SECOND) {
      return fromDays(value - (counted == NumberUnit.EXCEL ? NumberUnit.EXCEL_1970 : 0), moreNanos);
    }
    long perSecond = NANOS_PER_SECOND / counted.nanos;
    set(
        Math.floorDiv(value, perSecond),
        Math.floorMod(value, perSecond) * counted.nanos + moreNanos);
    forms = isSentinel() ? 0 : TimeForm.CLOCK.bit();
    // Zero is the same time in every unit.
    if (unit == null && value != 0) {
      forms |= (NumberUnit.isDayNumber(value) ? TimeForm.DAY_NUMBER : counted.form).bit();
    }
    return Math.abs(micros) < INFINITY;
  }

  /** A spreadsheet keeps a time of day to the millisecond. */
  private boolean fromDays(long epochDay, long nanoOfDay) {
    if (Math.abs(epochDay) > 10_000_000) {
      return false;
    }
    long millis = (nanoOfDay + 500_000) / 1_000_000;
    fromLocal(
        LocalDate.ofEpochDay(epochDay).atStartOfDay().plus(millis, ChronoUnit.MILLIS),
        null,
        millis == 0);
    stamp = Math.floorDiv(micros, MICROS_PER_SECOND);
    return true;
  }

  private boolean fromCalendarDigits(long date, int time, int nanoOfSecond, boolean isDate) {
    try {
      fromLocal(
          LocalDateTime.of(
              (int) (date / 10_000),
              (int) (date / 100 % 100),
              (int) (date % 100),
              time / 10_000,
              time / 100 % 100,
              time % 100,
              nanoOfSecond),
          null,
          isDate);
    } catch (DateTimeException e) {
      return false;
    }
    forms |= TimeForm.CALENDAR_DIGITS.bit();
    return true;
  }

  private boolean fromText(String text) {
    if (text.length() >= 8 && text.length() <= 9 && text.matches("(?i)[-+]?infinity")) {
      set(text.charAt(0) == '-' ? Long.MIN_VALUE : Long.MAX_VALUE, 0);
      return true;
    }
    if (pattern != null) {
      TemporalAccessor parsed = pattern.parse(text);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      if (time == null && parsed.isSupported(ChronoField.HOUR_OF_AMPM)) {
        return false;
      }
      fromLocal(
          LocalDate.from(parsed).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT)),
          parsed.query(TemporalQueries.zone()),
          time == null);
      return true;
    }
    TimeText written = TimeText.of(text);
    if (written != null) {
      fromLocal(written.local(), written.zone(), written.isDate());
      return true;
    }
    if (!FRACTIONAL.matcher(text).matches()) {
      return false;
    }
    BigDecimal number = new BigDecimal(text);
    BigDecimal whole = number.setScale(0, RoundingMode.FLOOR);
    long value = whole.longValueExact();
    BigDecimal fraction = number.subtract(whole);
    // Spreadsheets count days in this range, and as seconds those would all fall in one window.
    return !(unit == null && fraction.signum() > 0 && value > 20_000 && value < 80_000)
        && fromNumber(
            value, fraction.multiply(BigDecimal.valueOf(unitOf(value).nanos)).longValue());
  }

  private void fromLocal(LocalDateTime time, @Nullable ZoneId own, boolean isDate) {
    ZoneId in = requireNonNullElse(own, zone);
    ZoneOffset fixed = own == null ? fixedOffset : own instanceof ZoneOffset offset ? offset : null;
    ZoneOffsetTransition change =
        isDate || fixed != null ? null : in.getRules().getTransition(time);
    long seconds = fixed != null ? time.toEpochSecond(fixed) : time.atZone(in).toEpochSecond();
    if (change != null) {
      long other = time.toEpochSecond(change.getOffsetAfter());
      if (clockChange == null) {
        shift = (other - seconds) * MICROS_PER_SECOND;
      } else {
        seconds =
            clockChange == InputSpec.ClockChange.EARLIER
                ? Math.min(seconds, other)
                : Math.max(seconds, other);
      }
    }
    set(seconds, time.get(ChronoField.NANO_OF_SECOND));
    named = in;
    TimeForm place =
        own == null
            ? TimeForm.NAIVE
            : own.normalized().equals(ZoneOffset.UTC) ? TimeForm.UTC : TimeForm.ZONED;
    boolean midnight = own == null && time.toLocalTime().equals(LocalTime.MIDNIGHT);
    forms =
        isSentinel()
            ? 0
            : place.bit()
                | (shift == 0 ? 0 : TimeForm.SHIFTED.bit())
                | (isDate ? TimeForm.DATE : midnight ? TimeForm.MIDNIGHT : TimeForm.CLOCK).bit();
  }
}
