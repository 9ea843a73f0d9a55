package dev.tenon.records.rows;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads event times in the forms that logs and people write them. One thread uses one instance. */
public final class Times {
  /** In place of a stamp or an instant, for a row that has no time. */
  public static final long NONE = Long.MIN_VALUE;

  public static final long MICROS_PER_SECOND = 1_000_000;

  /** Epoch seconds reach this in the year 5138, and milliseconds passed it in 1973. */
  private static final long LEAST_MILLIS = 100_000_000_000L;

  private static final Pattern FRACTIONAL = Pattern.compile("-?[0-9]{1,16}\\.[0-9]{0,9}");

  /** Year first, so no order of day and month is in doubt. */
  private static final Pattern CALENDAR =
      Pattern.compile(
          "(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[Tt ]"
              + " *(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?: ?(?<half>[AaPp][Mm]))?)?"
              + " *(?<offset>Z|z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?");

  /**
   * With the month by name, as in 2 Mar 2024, Mar 2, 2024, and the logs of web servers and mail.
   */
  private static final Pattern DAY_FIRST =
      Pattern.compile(
          "(?:[A-Za-z]{3,9},? )?(\\d\\d?)\\.?[-/ ]([A-Za-z]{3,9})\\.?[-/ ](\\d{4})(?:(?:,?"
              + " |:)(.+))?");

  private static final Pattern MONTH_FIRST =
      Pattern.compile("(?:[A-Za-z]{3,9},? )?([A-Za-z]{3,9})\\.? +(\\d\\d?),? (\\d{4})(?:,? (.+))?");

  /** What digits alone could also mean, by their number. */
  private static final Map<Integer, String> HOUR_STAMPS =
      Map.of(8, "yyMMddHH", 10, "yyyyMMddHH", 12, "yyyyMMddHHmm");

  private final ZoneId zone;
  private final boolean fixedOffset;
  private final long microsPerUnit;
  private final @Nullable DateTimeFormatter pattern;

  /** The last time as block names show it: an integer as written, else epoch seconds. */
  public long stamp;

  /** The last time in epoch microseconds. */
  public long micros;

  /** Whether the last time had digits below the microsecond. */
  public boolean cut;

  /** Whether a clock change repeats or skips the last time. */
  public boolean ambiguous;

  /** How the last time was read, if it was digits alone and no format said how. */
  public Note.@Nullable Kind digits;

  /** The format is {@code seconds}, {@code millis}, a java.time pattern, or null to go by form. */
  public Times(String zone, @Nullable String format) {
    this.zone = ZoneId.of(zone);
    fixedOffset = this.zone.getRules().isFixedOffset();
    microsPerUnit =
        "seconds".equals(format) ? MICROS_PER_SECOND : "millis".equals(format) ? 1000 : 0;
    pattern = format == null || microsPerUnit > 0 ? null : pattern(format);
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
          "--time-format takes seconds, millis or a pattern such as dd/MM/yyyy HH:mm (%s).",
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
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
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
      return read(date.atStartOfDay());
    }
    if (value instanceof Number number && !(value instanceof Long)) {
      // A float has too few digits for an epoch time.
      BigDecimal exact = value instanceof Float ? null : Numeral.exact(number);
      return exact != null && read(Bytes.of(exact.stripTrailingZeros().toPlainString()));
    }
    return value != null && read(Bytes.of(Values.text(value)));
  }

  /** A typed time, which is in this reader's zone unless it is in UTC. */
  public boolean readInstant(long seconds, int nanos, boolean utc) {
    begin();
    if (Math.abs(seconds) > Long.MAX_VALUE / 4 / MICROS_PER_SECOND) {
      return false;
    }
    if (utc || fixedOffset) {
      cut = nanos % 1000 != 0;
      micros =
          (seconds - (utc ? 0 : zone.getRules().getOffset(Instant.EPOCH).getTotalSeconds()))
                  * MICROS_PER_SECOND
              + nanos / 1000;
    } else {
      fromLocal(LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC), zone);
    }
    stamp = Math.floorDiv(micros, MICROS_PER_SECOND);
    return true;
  }

  private void begin() {
    cut = false;
    ambiguous = false;
    digits = null;
  }

  public boolean read(long integer) {
    begin();
    return pattern == null ? fromInteger(integer) : read(new Bytes().putDecimal(integer));
  }

  public boolean read(Slice text) {
    begin();
    long integer = digits(text);
    if (integer != NONE && pattern == null) {
      return fromInteger(integer);
    }
    try {
      if (text.length == 0 || !fromText(text.toString().strip())) {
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

  private boolean fromInteger(long value) {
    stamp = value;
    if (microsPerUnit == 0) {
      digits = Note.Kind.CALENDAR_DIGITS;
      if (value >= 1900_00_00 && value < 2200_00_00) {
        if (fromCalendarDigits(value, 0)) {
          return true;
        }
      } else if (value >= 1900_00_00_000000L && value < 2200_00_00_000000L) {
        return fromCalendarDigits(value / 1_000_000, (int) (value % 1_000_000));
      }
      digits = Note.Kind.EPOCH_DIGITS;
    }
    long unit = unitOf(value);
    micros = unit == 0 ? value / 1000 : value * unit;
    cut = unit == 0 && value % 1000 != 0;
    return unit == 0 || Math.abs(value) < Long.MAX_VALUE / 4 / unit;
  }

  /** Microseconds in one unit of an epoch time, going by its size; 0 for nanoseconds. */
  private long unitOf(long value) {
    long size = Math.abs(value);
    if (microsPerUnit > 0) {
      return microsPerUnit;
    }
    if (size < LEAST_MILLIS) {
      return MICROS_PER_SECOND;
    }
    return size < LEAST_MILLIS * 1000 ? 1000 : size < LEAST_MILLIS * 1_000_000 ? 1 : 0;
  }

  private boolean fromCalendarDigits(long date, int time) {
    try {
      return fromLocal(
          LocalDateTime.of(
              (int) (date / 10_000),
              (int) (date / 100 % 100),
              (int) (date % 100),
              time / 10_000,
              time / 100 % 100,
              time % 100),
          zone);
    } catch (DateTimeException e) {
      return false;
    }
  }

  private boolean fromText(String text) {
    if (pattern != null) {
      TemporalAccessor parsed = pattern.parse(text);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      if (time == null && parsed.isSupported(ChronoField.HOUR_OF_AMPM)) {
        return false;
      }
      return fromLocal(
          LocalDate.from(parsed).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT)),
          requireNonNullElse(parsed.query(TemporalQueries.zone()), zone));
    }
    Matcher form = CALENDAR.matcher(text);
    if (form.matches() || form.reset(yearFirst(text)).matches()) {
      String half = form.group("half");
      if (half != null && (part(form, 4) < 1 || part(form, 4) > 12)) {
        return false;
      }
      int hour =
          half == null
              ? part(form, 4)
              : part(form, 4) % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
      String fraction = requireNonNullElse(form.group(7), "") + "000000000";
      return fromLocal(
          LocalDateTime.of(
              part(form, 1),
              part(form, 2),
              part(form, 3),
              hour,
              part(form, 5),
              part(form, 6),
              Integer.parseInt(fraction, 0, 9, 10)),
          form.group("offset") == null
              ? zone
              : ZoneId.of(form.group("offset").toUpperCase(Locale.ROOT)));
    }
    if (!FRACTIONAL.matcher(text).matches()) {
      return false;
    }
    BigDecimal number = new BigDecimal(text);
    // Spreadsheets count days since 1900 in this range, and as seconds those would all fall in one
    // window.
    boolean serial =
        microsPerUnit == 0 && number.longValue() > 20_000 && number.longValue() < 80_000;
    if (serial || !fromInteger(number.longValue())) {
      return false;
    }
    micros +=
        number
            .remainder(BigDecimal.ONE)
            .multiply(BigDecimal.valueOf(unitOf(number.longValue())))
            .longValue();
    return true;
  }

  /** A date whose month has a name, written with the year first. Any other text stays as it is. */
  private static String yearFirst(String text) {
    Matcher dayFirst = DAY_FIRST.matcher(text);
    Matcher form = dayFirst.matches() ? dayFirst : MONTH_FIRST.matcher(text);
    if (!form.matches()) {
      return text;
    }
    int day = form.equals(dayFirst) ? 1 : 2;
    return Stream.of(Month.values())
        .filter(month -> month.name().startsWith(form.group(3 - day).toUpperCase(Locale.ROOT)))
        .findFirst()
        .map(
            month ->
                form.group(3)
                    + "-"
                    + month.getValue()
                    + "-"
                    + form.group(day)
                    + " "
                    + requireNonNullElse(form.group(4), ""))
        .orElse(text);
  }

  private static int part(Matcher form, int group) {
    return form.group(group) == null ? 0 : Integer.parseInt(form.group(group));
  }

  private boolean fromLocal(LocalDateTime time, ZoneId in) {
    cut = time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
    ambiguous = !in.getRules().isFixedOffset() && in.getRules().getTransition(time) != null;
    micros =
        Math.multiplyExact(time.atZone(in).toEpochSecond(), MICROS_PER_SECOND)
            + time.get(ChronoField.MICRO_OF_SECOND);
    return true;
  }
}
