package dev.tenon.jobs.checks;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.scan.Sightings.Sighting;
import dev.tenon.engine.steps.Doubt;
import dev.tenon.engine.steps.Rivals;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Bytes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gathers the places where input has two readings, so that one refusal names them all. */
public final class TwoReadings {
  private static final List<TimeForm> NUMBERS =
      List.of(
          TimeForm.CALENDAR_DIGITS,
          TimeForm.SECONDS,
          TimeForm.MILLIS,
          TimeForm.MICROS,
          TimeForm.NANOS,
          TimeForm.DAY_NUMBER);

  private final Set<String> places = new LinkedHashSet<>();

  public void add(String place) {
    places.add(place);
  }

  public void refuseAny() {
    if (places.size() == 1) {
      throw badInput("%s", places.iterator().next());
    }
    if (!places.isEmpty()) {
      List<String> all = List.copyOf(places);
      throw badInput(
          "The input has two readings in %d places. %s",
          all.size(),
          IntStream.range(0, all.size())
              .mapToObj(at -> "(" + (at + 1) + ") " + all.get(at))
              .collect(Collectors.joining(" ")));
    }
  }

  private static List<TimeForm> units(Sightings seen) {
    // Among greater seconds, those that look like days are seconds too.
    return NUMBERS.stream()
        .filter(
            form -> seen.has(form) && !(form == TimeForm.DAY_NUMBER && seen.has(TimeForm.SECONDS)))
        .toList();
  }

  /** Names two rows whose times are numbers of different units, if there are any. */
  public static Optional<String> ofUnits(Sightings seen, OptionText option) {
    List<TimeForm> forms = units(seen);
    if (forms.size() < 2) {
      return Optional.empty();
    }
    Sighting one = requireNonNull(seen.forms().get(forms.get(0)));
    Sighting other = requireNonNull(seen.forms().get(forms.get(1)));
    return Optional.of(
        String.format(
            "%s has %s in '%s', which reads as %s, and %s has %s, which reads as %s. A column has"
                + " one unit; mend the odd rows, or say which with %s or %s.",
            one.where(),
            one.value(),
            one.column(),
            reading(forms.get(0)),
            other.where(),
            other.value(),
            reading(forms.get(1)),
            option.of("time-format", format(forms.get(0), one)),
            option.of("time-format", format(forms.get(1), other))));
  }

  /** Says what is in doubt about times that are plain numbers, if anything is. */
  public static Optional<String> ofNumbers(Sightings seen, OptionText option) {
    if (!units(seen).equals(List.of(TimeForm.DAY_NUMBER))) {
      return ofUnits(seen, option);
    }
    Sighting day = requireNonNull(seen.forms().get(TimeForm.DAY_NUMBER));
    return Optional.of(
        String.format(
            "%s has %s in '%s', which has several readings: %s with %s, %s with %s, and %s with %s."
                + " Add one of them.",
            day.where(),
            day.value(),
            day.column(),
            read(day, "days").replace("T00:00:00Z", ""),
            option.of("time-format", "days"),
            read(day, "excel").replace("T00:00:00Z", ""),
            option.of("time-format", "excel"),
            read(day, "seconds"),
            option.of("time-format", "seconds")));
  }

  private static String format(TimeForm form, Sighting seen) {
    return switch (form) {
      case CALENDAR_DIGITS -> seen.value().length() > 8 ? "yyyyMMddHHmmss" : "yyyyMMdd";
      case DAY_NUMBER -> "seconds";
      default -> form.name().toLowerCase(Locale.ROOT);
    };
  }

  private static String reading(TimeForm form) {
    return switch (form) {
      case CALENDAR_DIGITS -> "a date";
      case MILLIS -> "an epoch time in milliseconds";
      case MICROS -> "an epoch time in microseconds";
      case NANOS -> "an epoch time in nanoseconds";
      default -> "an epoch time in seconds";
    };
  }

  private static String read(Sighting seen, String format) {
    Times times = new Times("UTC", format);
    return times.read(Bytes.of(seen.value())) ? Times.text(times.micros) : "no time";
  }

  /**
   * The two sides of one match, for the words about a {@link Doubt}.
   *
   * @param leaderRow names a row by its origin, as does {@code row}
   */
  public record Sides(
      Rivals.Seen leader,
      Rivals.Seen input,
      Rivals rivals,
      LongFunction<String> leaderRow,
      LongFunction<String> row,
      OptionText option) {

    public String text(Doubt doubt) {
      String ours = leaderRow.apply(doubt.leader());
      String at = ours + " (" + Times.text(doubt.leaderTime()) + ")";
      String theirs = row.apply(doubt.row());
      return switch (doubt.kind()) {
        case CREDIT ->
            String.format(
                "%s has %s in its window, and so has a later leader row of its key. Add %s to count"
                    + " such a row for each of them, as churn needs, or %s to count it for the"
                    + " latest alone, as attribution does.",
                at, theirs, option.of("credit", "all"), option.of("credit", "last"));
        case DATES ->
            String.format(
                "%s has a date with no time of day, and %s is on that day, so either may be the"
                    + " earlier. Add %s if a date stands for the start of its day, or %s if for its"
                    + " end.",
                theirs, at, option.of("dates", "start"), option.of("dates", "end"));
        case ZONE ->
            String.format(
                "Whether %s gets %s depends on the zone. %s",
                ours,
                theirs,
                ofZones(rivals.naiveLeader() ? leader : input, rivals.zones(), option));
        case CLOCK_CHANGE -> {
          boolean leaderShifts = ClockShift.of(rivals.leaderShifts(), doubt.leaderTime()) != 0;
          boolean rowShifts = ClockShift.of(rivals.shifts(), doubt.rowTime()) != 0;
          yield String.format(
              "Whether %s gets %s depends on a local time that a clock change repeats or skips. %s",
              ours,
              theirs,
              clockAdvice(
                  !leaderShifts
                      ? "the second row's input"
                      : rowShifts ? "both inputs" : "the leader",
                  option));
        }
        case STAND_IN -> {
          String value =
              requireNonNull(Rivals.standIns(leader, input).get(doubt.standIn())).value();
          yield String.format(
              "%s would pair with %s by the key '%s', which looks like a stand-in for a lost or"
                  + " missing one. Add %s if it is, or %s if it is a real key.",
              ours, theirs, value, option.of("null", value), option.of("not-null", value));
        }
      };
    }
  }

  /** Of an input whose times name no zone, where another's name these. */
  public static String ofZones(Rivals.Seen naive, List<String> zones, OptionText option) {
    Sighting time = requireNonNull(naive.sightings().forms().get(TimeForm.NAIVE));
    List<String> names =
        zones.stream().map(zone -> zone.replaceFirst("^(UTC|GMT)(?=[-+])", "")).toList();
    return String.format(
        "%s has the time %s with no zone, while other times are in %s. Add %s, or %s.",
        time.where(),
        time.value(),
        String.join(" and ", names),
        names.size() == 1
            ? option.of("zone", names.get(0)) + " if it is there too"
            : "the name of its zone, as in " + option.of("zone", "America/New_York"),
        option.of("zone", "UTC"));
  }

  /** Refuses {@code dates: end} for an input that has real times, of which some are midnights. */
  public static Optional<String> ofMidnights(Rivals.Seen input, OptionText option) {
    return input
        .movedMidnight()
        .map(
            midnight ->
                String.format(
                    "%s has the time %s, which %s would move to the end of its day, but other rows"
                        + " have times of day. Leave that option out, or write the dates without a"
                        + " time.",
                    midnight.where(), midnight.value(), option.of("dates", "end")));
  }

  private static String clockAdvice(String whom, OptionText option) {
    return String.format(
        "Give %s %s for the first of its two instants, or %s for the second.",
        whom, option.of("clock-change", "earlier"), option.of("clock-change", "later"));
  }

  /** For a source or a peer, where the rows that such a time could meet are not at hand. */
  public static Optional<String> ofClockChange(Sightings seen, OptionText option) {
    return Optional.ofNullable(seen.forms().get(TimeForm.SHIFTED))
        .map(
            time ->
                String.format(
                    "%s has the time %s, which a clock change repeats or skips. %s",
                    time.where(), time.value(), clockAdvice("this input", option)));
  }

  /**
   * Names a time of an input that a clock change could move across one of these edges, past which
   * its row is left out.
   */
  public static Optional<String> ofEdges(
      String input, Sightings seen, List<LongPredicate> edges, OptionText option) {
    return ClockShift.across(seen.shifts(), edges).stream()
        .mapToObj(
            time ->
                String.format(
                    "A row of %s has a local time that a clock change repeats or skips, and counts"
                        + " at only one of %s and %s. %s",
                    input,
                    Times.text(time),
                    Times.text(time + ClockShift.of(seen.shifts(), time)),
                    clockAdvice(input, option)))
        .findFirst();
  }

  /**
   * Says so if a clock change could move the end of a label's log, and with it what is censored.
   *
   * @param kept gives the times of the leader rows that are kept if the log ends at some time
   */
  public static Optional<String> ofEnd(
      String input,
      Sightings seen,
      long end,
      LongFunction<List<TimeSpan>> kept,
      OptionText option) {
    return ClockShift.otherEnds(seen.shifts(), end)
        .filter(other -> end != Long.MAX_VALUE && !kept.apply(other).equals(kept.apply(end)))
        .mapToObj(
            other ->
                String.format(
                    "A clock change leaves open whether the log of %s ends at %s or at %s, and so"
                        + " which rows are censored. %s",
                    input, Times.text(end), Times.text(other), clockAdvice(input, option)))
        .findFirst();
  }
}
