package dev.tenon.engine.plan;

import static dev.tenon.api.TenonException.badInput;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user has said of the times that a log covers.
 *
 * @param stated whether {@code observed} was given, which replaces the search for missing days
 * @param weekdays with {@code dates}, the days that {@code quiet} calls truly empty
 */
public record Observed(
    TimeSpan span, boolean stated, Set<DayOfWeek> weekdays, Set<LocalDate> dates) {
  public static final Observed UNSTATED = new Observed(TimeSpan.ALL, false, Set.of(), Set.of());

  /** The text is {@code all} or {@code FROM..TO}. */
  public static Observed of(@Nullable String text, String zone) {
    return text == null
        ? UNSTATED
        : new Observed(
            text.equals("all") ? TimeSpan.ALL : TimeSpan.observed(text, zone),
            true,
            Set.of(),
            Set.of());
  }

  /** Each is a date, or a weekday's English name or its first three letters. */
  public Observed withQuiet(List<String> days) {
    Set<DayOfWeek> named = new HashSet<>();
    Set<LocalDate> dated = new HashSet<>();
    for (String day : days) {
      String upper = day.strip().toUpperCase(Locale.ROOT);
      List<DayOfWeek> meant =
          Stream.of(DayOfWeek.values())
              .filter(one -> upper.length() >= 3 && one.name().startsWith(upper))
              .toList();
      named.addAll(meant);
      try {
        if (meant.isEmpty()) {
          dated.add(LocalDate.parse(upper));
        }
      } catch (DateTimeParseException e) {
        throw badInput(
            "'quiet' takes dates such as 2024-12-25 and weekdays such as sun, not '%.40s'.", day);
      }
    }
    return new Observed(span, stated, named, dated);
  }

  /** Whether the log is said to lack nothing. */
  public boolean isWhole() {
    return stated && span.equals(TimeSpan.ALL);
  }

  /** Whether only the log's own rows can say where it ends. */
  public boolean isOpenEnded() {
    return span.to() == Long.MAX_VALUE && !isWhole();
  }

  /** For a log that is known to end at this time. */
  public Observed until(long end) {
    return new Observed(
        new TimeSpan(span.from(), Math.min(end, span.to())), stated, weekdays, dates);
  }

  public boolean isQuiet(long day) {
    LocalDate date = LocalDate.ofEpochDay(day);
    return weekdays.contains(date.getDayOfWeek()) || dates.contains(date);
  }
}
