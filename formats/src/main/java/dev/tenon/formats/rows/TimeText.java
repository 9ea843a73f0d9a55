package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNullElse;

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
  private static final String COMMON = "0000-00-00T00:00:00";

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
    TimeText common = ofCommon(text);
    return common != null ? common : ofAny(text);
  }

  /**
   * Nearly all logs write 2024-03-02 10:00:00, maybe with a fraction and a Z. This spares them the
   * pattern.
   */
  private static @Nullable TimeText ofCommon(String text) {
    int end = text.length() - (text.endsWith("Z") ? 1 : 0);
    if (end < COMMON.length() || end == COMMON.length() + 1 || end > COMMON.length() + 10) {
      return null;
    }
    for (int at = 0; at < end; at++) {
      char found = text.charAt(at);
      char wanted = at < COMMON.length() ? COMMON.charAt(at) : at == COMMON.length() ? '.' : '0';
      if (wanted == '0'
          ? (found < '0' || found > '9')
          : (found != wanted && !(wanted == 'T' && found == ' '))) {
        return null;
      }
    }
    int nanos = 0;
    for (int at = COMMON.length() + 1; at < COMMON.length() + 10; at++) {
      nanos = nanos * 10 + (at < end ? text.charAt(at) - '0' : 0);
    }
    return new TimeText(
        LocalDateTime.of(
            pair(text, 0) * 100 + pair(text, 2),
            pair(text, 5),
            pair(text, 8),
            pair(text, 11),
            pair(text, 14),
            pair(text, 17),
            nanos),
        end < text.length() ? ZoneOffset.UTC : null,
        false);
  }

  private static int pair(String text, int at) {
    return (text.charAt(at) - '0') * 10 + text.charAt(at + 1) - '0';
  }

  private static @Nullable TimeText ofAny(String text) {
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
