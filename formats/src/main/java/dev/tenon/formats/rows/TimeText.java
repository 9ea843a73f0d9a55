package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.storage.bytes.Slice;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A time written with a date, in one of the forms that leave no doubt about day and month.
 *
 * @param zone null where the text names none
 * @param isDate whether it has no time of day
 */
record TimeText(LocalDateTime local, @Nullable ZoneId zone, boolean isDate) {
  private static final int COMMON_LENGTH = "2024-03-02 10:00:00".length();

  /** An offset, a zone's name, or both, as Java and Go write them. */
  private static final Pattern CALENDAR =
      Pattern.compile(
          "(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[Tt ]"
              + " *(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?:"
              + " ?(?<half>[AaPp][Mm])(?![A-Za-z]))?)?"
              + " *(?<offset>[Zz]|(?:UTC|GMT)?[-+]\\d\\d(?::?\\d\\d){0,2})?(?:["
              + " \\[]*(?<name>[A-Za-z][\\w/+-]+)]?)?");

  /**
   * With the month by name, as in 2 Mar 2024, Mar 2, 2024, and the logs of web servers and mail.
   */
  private static final Pattern DAY_FIRST =
      Pattern.compile(
          "(?:[A-Za-z]{3,9},? )?(\\d\\d?)\\.?[-/ ]([A-Za-z]{3,9})\\.?[-/ ](\\d{4})(?:(?:,?"
              + " |:)(.+))?");

  private static final Pattern MONTH_FIRST =
      Pattern.compile("(?:[A-Za-z]{3,9},? )?([A-Za-z]{3,9})\\.? +(\\d\\d?),? (\\d{4})(?:,? (.+))?");

  /** Each stands for one offset. CST, IST and BST stand for several, and are not read. */
  private static final Map<String, Integer> HOURS_BY_ABBREVIATION =
      Map.ofEntries(
          Map.entry("UTC", 0),
          Map.entry("GMT", 0),
          Map.entry("WET", 0),
          Map.entry("WEST", 1),
          Map.entry("CET", 1),
          Map.entry("CEST", 2),
          Map.entry("EET", 2),
          Map.entry("EEST", 3),
          Map.entry("JST", 9),
          Map.entry("KST", 9),
          Map.entry("AEST", 10),
          Map.entry("AEDT", 11),
          Map.entry("EDT", -4),
          Map.entry("EST", -5),
          Map.entry("MDT", -6),
          Map.entry("MST", -7),
          Map.entry("PDT", -7),
          Map.entry("PST", -8));

  /**
   * Null for other text. It throws a {@link DateTimeException} for a day or zone that does not
   * exist.
   */
  static @Nullable TimeText of(String text) {
    Matcher form = CALENDAR.matcher(text);
    if (!form.matches() && !form.reset(yearFirst(text)).matches()) {
      return null;
    }
    String half = form.group("half");
    if (half != null && (part(form, 4) < 1 || part(form, 4) > 12)) {
      return null;
    }
    int hour =
        half == null ? part(form, 4) : part(form, 4) % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
    String fraction = requireNonNullElse(form.group(7), "") + "000000000";
    return new TimeText(
        LocalDateTime.of(
            part(form, 1),
            part(form, 2),
            part(form, 3),
            hour,
            part(form, 5),
            part(form, 6),
            Integer.parseInt(fraction, 0, 9, 10)),
        zone(form.group("offset"), form.group("name")),
        form.group(4) == null);
  }

  /**
   * As {@link #of}, for what nearly all logs write: 2024-03-02 10:00:00, maybe with a fraction and
   * a Z. This spares them the pattern.
   */
  static @Nullable TimeText ofCommon(Slice text) {
    byte[] bytes = text.array;
    int from = text.offset;
    boolean utc = text.length > 0 && bytes[from + text.length - 1] == 'Z';
    int fraction = text.length - (utc ? 1 : 0) - COMMON_LENGTH - 1;
    if (fraction < -1
        || fraction == 0
        || fraction > 9
        || (fraction > 0 && bytes[from + COMMON_LENGTH] != '.')
        || bytes[from + 4] != '-'
        || bytes[from + 7] != '-'
        || (bytes[from + 10] != 'T' && bytes[from + 10] != ' ')
        || bytes[from + 13] != ':'
        || bytes[from + 16] != ':') {
      return null;
    }
    int year = number(bytes, from, 4);
    int month = number(bytes, from + 5, 2);
    int day = number(bytes, from + 8, 2);
    int hour = number(bytes, from + 11, 2);
    int minute = number(bytes, from + 14, 2);
    int second = number(bytes, from + 17, 2);
    int nanos = number(bytes, from + COMMON_LENGTH + 1, fraction);
    if ((year | month | day | hour | minute | second | nanos) < 0) {
      return null;
    }
    for (int digit = fraction; nanos > 0 && digit < 9; digit++) {
      nanos *= 10;
    }
    return new TimeText(
        LocalDateTime.of(year, month, day, hour, minute, second, nanos),
        utc ? ZoneOffset.UTC : null,
        false);
  }

  /** Returns what so many digits spell, or -1 if any byte is not a digit. */
  private static int number(byte[] bytes, int from, int count) {
    int number = 0;
    int signs = 0;
    for (int at = from; at < from + count; at++) {
      int digit = bytes[at] - '0';
      signs |= digit | (9 - digit);
      number = number * 10 + digit;
    }
    return number | (signs >> 31);
  }

  /** An offset is exact, so it wins over a name. */
  private static @Nullable ZoneId zone(@Nullable String offset, @Nullable String name) {
    if (offset != null) {
      return ZoneId.of(offset.toUpperCase(Locale.ROOT));
    }
    if (name == null) {
      return null;
    }
    Integer hours = HOURS_BY_ABBREVIATION.get(name.toUpperCase(Locale.ROOT));
    return hours != null ? ZoneOffset.ofHours(hours) : ZoneId.of(name);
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
}
