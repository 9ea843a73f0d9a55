package dev.tenon.formats.sql;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads and compares the times of a condition and of its rows. A time is a {@code LocalDate}, a
 * {@code LocalDateTime} in the input's zone, or an {@code Instant}.
 */
final class SqlTimes {
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?");

  /** Of all numbers only these are whole dates: 2025 or 2025030110 would be read as seconds. */
  private static final Pattern CALENDAR_DIGITS = Pattern.compile("(19|2[01])\\d{6}(\\d{6})?");

  private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d.]*([eE][-+]?\\d+)?");

  private final String flag;
  private final ZoneId zone;
  private final Times cells;
  private final boolean patterned;

  // A text has no zone of its own if these two read it differently.
  private final Times inUtc = new Times("UTC", null);
  private final Times elsewhere = new Times("+01:00", null);

  private final Map<Object, Temporal> constants = new HashMap<>();

  SqlTimes(InputSpec spec, String flag) {
    this.flag = flag;
    String name = requireNonNullElse(spec.zone(), "UTC");
    zone = ZoneId.of(name);
    cells = new Times(spec);
    patterned = spec.timeFormat() != null;
  }

  static boolean isTime(Object value) {
    return value instanceof Temporal && !(value instanceof LocalTime);
  }

  /** Whether a text begins with a date in ISO's form. */
  static boolean startsWithDate(String text) {
    return text.length() >= 8 && text.charAt(4) == '-' && DATE.matcher(text).lookingAt();
  }

  /** Whether a time in the zone's local terms never runs backwards. */
  boolean hasFixedOffset() {
    return zone.getRules().isFixedOffset();
  }

  /**
   * The days between which texts lie that compare as times. They sort by their day only within a
   * year, and an offset can move them by two days.
   */
  Bounds boundsOfTexts(Bounds texts) {
    String least = String.valueOf(texts.least());
    String greatest = String.valueOf(texts.greatest());
    try {
      return patterned || !least.regionMatches(0, greatest, 0, 5)
          ? Bounds.UNKNOWN
          : new Bounds(day(least).minusDays(2), day(greatest).plusDays(3), true, true);
    } catch (DateTimeException e) {
      return Bounds.UNKNOWN;
    }
  }

  private static LocalDate day(String text) {
    return LocalDate.parse(text.substring(0, Math.min(text.length(), 10)));
  }

  /** The time that a constant of the condition names. It is refused if there is none. */
  Temporal constant(Object value) {
    Temporal time = findConstant(value);
    if (time == null) {
      throw noTime(value);
    }
    return time;
  }

  TenonException noTime(Object value) {
    return badInput(
        "%s needs a time where it has '%.60s'; write a whole date in quotes, as in '2025-01-01' or"
            + " '2025-01-01 10:00'.",
        flag, Values.text(value));
  }

  @Nullable Temporal findConstant(Object value) {
    return isTime(value)
        ? (Temporal) value
        : constants.computeIfAbsent(value, given -> readConstant(Values.text(given).strip()));
  }

  private @Nullable Temporal readConstant(String text) {
    if (NUMBER.matcher(text).matches() && !CALENDAR_DIGITS.matcher(text).matches()) {
      return null;
    }
    Instant instant = read(inUtc, text);
    if (instant == null || instant.equals(read(elsewhere, text))) {
      return NUMBER.matcher(text).matches() ? null : instant;
    }
    return LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
  }

  /** The time in a row's value, or null if there is none. */
  @Nullable Temporal find(Object value) {
    if (isTime(value)) {
      return (Temporal) value;
    }
    if (!(value instanceof String || value instanceof Untyped)) {
      return read(cells, value);
    }
    String text = value.toString();
    Instant instant = read(cells, value);
    return instant != null && text.length() <= 10 && DATE.matcher(text).matches()
        ? LocalDate.ofInstant(instant, zone)
        : instant;
  }

  private static @Nullable Instant read(Times times, Object value) {
    return times.read(value) ? Times.instant(times.micros).plusNanos(times.nanos) : null;
  }

  /** It is -1 or 1 for an infinity, and else 0. */
  private static int infinity(Temporal time) {
    long seconds =
        time instanceof Instant instant
            ? instant.getEpochSecond()
            : LocalDate.from(time).toEpochDay() * 86_400;
    return Math.abs(seconds) >= Times.INFINITY / Times.MICROS_PER_SECOND ? Long.signum(seconds) : 0;
  }

  int order(Temporal one, Temporal other) {
    if (infinity(one) != 0 || infinity(other) != 0) {
      return Integer.compare(infinity(one), infinity(other));
    }
    return one instanceof Instant || other instanceof Instant
        ? instant(one).compareTo(instant(other))
        : local(one).compareTo(local(other));
  }

  private Instant instant(Temporal time) {
    return time instanceof Instant instant ? instant : local(time).atZone(zone).toInstant();
  }

  private LocalDateTime local(Temporal time) {
    return time instanceof Instant instant
        ? LocalDateTime.ofInstant(instant, zone)
        : time instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) time;
  }

  Temporal as(SqlType.Family family, Temporal time) {
    if (infinity(time) != 0) {
      return time;
    }
    return switch (family) {
      case DATE -> local(time).toLocalDate();
      case TIME -> local(time).toLocalTime().truncatedTo(ChronoUnit.MICROS);
      case TIMESTAMP -> local(time).truncatedTo(ChronoUnit.MICROS);
      default -> instant(time).truncatedTo(ChronoUnit.MICROS);
    };
  }

  /** The time of day that a value is or spells, or null. */
  static @Nullable LocalTime timeOfDay(Object value) {
    String text = value.toString().strip();
    try {
      return value instanceof LocalTime time
          ? time
          : LocalTime.parse(text.indexOf(':') == 1 ? "0" + text : text);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** A time as SQL writes it: with a space, and an instant with the zone's offset. */
  String text(Temporal time) {
    if (infinity(time) != 0) {
      return infinity(time) < 0 ? "-infinity" : "infinity";
    }
    if (time instanceof LocalDate) {
      return time.toString();
    }
    String offset = time instanceof Instant at ? zone.getRules().getOffset(at).getId() : "";
    return Values.text(local(time)).replace('T', ' ')
        + offset.replace("Z", "+00").replace(":00", "");
  }
}
