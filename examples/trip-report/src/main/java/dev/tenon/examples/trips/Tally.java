package dev.tenon.examples.trips;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What some consecutive lines add up to. It knows nothing of Tenon. */
final class Tally {
  private static final String TIME = "\\s+([01]?\\d|2[0-3]):([0-5]\\d)";
  private static final String NAME = "\\s+([^\\s\ufffd]+)";
  private static final Pattern DRIVER = Pattern.compile("Driver" + NAME);
  private static final Pattern TRIP =
      Pattern.compile("Trip" + NAME + TIME + TIME + "\\s+(\\d{1,9}(?:\\.\\d{1,20})?)");
  private static final int DAY_MINUTES = 24 * 60;
  private static final int LEAST_MPH = 5;
  private static final int MOST_MPH = 100;
  private static final BigDecimal HOUR_MINUTES = BigDecimal.valueOf(60);

  private final Map<String, Totals> drivers = new TreeMap<>();
  private final List<TripReport.BadLine> named = new ArrayList<>();
  private long lines;
  private long badLines;

  /**
   * One name's lines. Its Driver line may lie in another range, so trips are kept without one.
   *
   * @param trips all of them, while miles and minutes are of those that count
   */
  record Totals(boolean declared, long firstLine, long trips, BigDecimal miles, long minutes) {
    Totals plus(Totals later) {
      return new Totals(
          declared || later.declared,
          firstLine,
          trips + later.trips,
          miles.add(later.miles),
          minutes + later.minutes);
    }

    Totals after(long lines) {
      return new Totals(declared, lines + firstLine, trips, miles, minutes);
    }
  }

  /** A tally as JSON can hold it. Its line numbers count from its own start. */
  record Saved(
      long lines, Map<String, Totals> drivers, long badLines, List<TripReport.BadLine> named) {}

  long lines() {
    return lines;
  }

  void add(String line) {
    lines++;
    Matcher driver = DRIVER.matcher(line);
    Matcher trip = TRIP.matcher(line);
    if (driver.matches()) {
      drivers.merge(driver.group(1), new Totals(true, lines, 0, BigDecimal.ZERO, 0), Totals::plus);
    } else if (trip.matches()) {
      drivers.merge(trip.group(1), totals(trip), Totals::plus);
    } else if (!line.isEmpty()) {
      badLines++;
      name(
          lines,
          "'%.80s' is neither 'Driver NAME' nor 'Trip NAME HH:MM HH:MM MILES'.".formatted(line));
    }
  }

  private Totals totals(Matcher trip) {
    long minutes = Math.floorMod(minuteOfDay(trip, 4) - minuteOfDay(trip, 2), DAY_MINUTES);
    BigDecimal miles = new BigDecimal(trip.group(6));
    // Multiplied out, so that no rounding moves a trip across a bound.
    BigDecimal mphTimesMinutes = miles.multiply(HOUR_MINUTES);
    boolean counts =
        mphTimesMinutes.compareTo(BigDecimal.valueOf(LEAST_MPH * minutes)) >= 0
            && mphTimesMinutes.compareTo(BigDecimal.valueOf(MOST_MPH * minutes)) <= 0;
    return new Totals(false, lines, 1, counts ? miles : BigDecimal.ZERO, counts ? minutes : 0);
  }

  private static int minuteOfDay(Matcher trip, int group) {
    return Integer.parseInt(trip.group(group)) * 60 + Integer.parseInt(trip.group(group + 1));
  }

  private void name(long line, String problem) {
    if (named.size() < TripReport.NAMED_LINES) {
      named.add(new TripReport.BadLine(line, problem));
    }
  }

  Saved save() {
    return new Saved(lines, drivers, badLines, named);
  }

  /** Takes in the lines that follow these. */
  void append(Saved next) {
    next.drivers()
        .forEach((name, totals) -> drivers.merge(name, totals.after(lines), Totals::plus));
    next.named().forEach(bad -> name(lines + bad.line(), bad.problem()));
    badLines += next.badLines();
    lines += next.lines();
  }

  TripReport report() {
    List<TripReport.Driver> known = new ArrayList<>();
    List<TripReport.BadLine> bad = new ArrayList<>(named);
    long strays = 0;
    for (Map.Entry<String, Totals> entry : drivers.entrySet()) {
      Totals totals = entry.getValue();
      if (totals.declared()) {
        known.add(new TripReport.Driver(entry.getKey(), totals.miles(), mph(totals)));
      } else {
        strays += totals.trips();
        bad.add(
            new TripReport.BadLine(
                totals.firstLine(),
                "%.80s has trips from here on, but no Driver line.".formatted(entry.getKey())));
      }
    }
    known.sort(Comparator.comparing(TripReport.Driver::miles).reversed());
    bad.sort(Comparator.comparingLong(TripReport.BadLine::line));
    return new TripReport(
        known, badLines + strays, bad.stream().limit(TripReport.NAMED_LINES).toList());
  }

  private static @Nullable BigDecimal mph(Totals totals) {
    return totals.minutes() == 0
        ? null
        : totals
            .miles()
            .multiply(HOUR_MINUTES)
            .divide(BigDecimal.valueOf(totals.minutes()), 1, RoundingMode.HALF_UP);
  }
}
