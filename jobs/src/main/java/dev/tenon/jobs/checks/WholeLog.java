package dev.tenon.jobs.checks;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.time.Coverage;
import dev.tenon.engine.time.DayCounter;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An input as a log of its own, whatever rows a job has chosen of it. Where a filter or the bounds
 * have kept rows from the scan, and those could change an answer, it reads the times again.
 *
 * @param files those that were scanned
 */
public record WholeLog(
    Storage storage, Input input, List<InputFile> files, Shape shape, ScanSummary scanned) {
  private static final int LISTED_DAYS = 62;

  /** Such as dt=2024-03-01, 20240301, 2024/03/01 or year=2024/month=3/day=1. */
  private static final Pattern DAY_FOLDER =
      Pattern.compile(
          "(?<![0-9])(19|20)\\d\\d([-_/]?\\d\\d[-_/]?\\d\\d|/\\w+=\\d\\d?/\\w+=\\d\\d?)(?![0-9])[^/]*/");

  /** Whether each file lies in a folder below the input's own that is named for a day. */
  public static boolean liesByDay(String path, List<InputFile> files) {
    int named = Path.of(path.replaceFirst("[^/]*[*?\\[{].*", "")).getNameCount();
    return !files.isEmpty()
        && files.stream()
            .map(InputFile::toPath)
            .allMatch(
                file ->
                    file.getNameCount() > named
                        && DAY_FOLDER
                            .matcher(file.subpath(named, file.getNameCount()).toString())
                            .find());
  }

  private boolean wasScannedWhole() {
    return !new KeyReader(input).reading(shape).filters();
  }

  /**
   * Its greatest time that is not after now. Any time from {@code enough} on may stand for that.
   */
  public long end(long now, long enough) throws IOException {
    SortedMap<Long, DayRows> days = scanned.sightings().days();
    long end = Coverage.end(days, now);
    boolean hidden =
        days.values().stream().anyMatch(day -> day.earliest() <= now && day.latest() > now);
    if (end >= Math.min(now, enough) || (wasScannedWhole() && !hidden)) {
      return end;
    }
    TimeSpan later = new TimeSpan(end == Long.MIN_VALUE ? -Times.INFINITY : end + 1, now);
    List<InputFile> newestFirst = new ArrayList<>(allFiles());
    Collections.reverse(newestFirst);
    try (ReadAhead<SortedMap<Long, DayRows>> ahead = read(newestFirst, later, enough)) {
      while (end < enough && ahead.hasNext()) {
        end = Math.max(end, Coverage.end(ahead.next(), now));
      }
    }
    return end;
  }

  /** As {@link Coverage#missing}. */
  public SortedSet<Long> missing(Observed observed, SortedSet<Long> needed, boolean label)
      throws IOException {
    SortedMap<Long, DayRows> days = scanned.sightings().days();
    if (observed.stated() || new Coverage(days, observed, false).has(needed)) {
      return new TreeSet<>();
    }
    List<InputFile> all = allFiles();
    if (!wasScannedWhole()) {
      days = new TreeMap<>();
      try (ReadAhead<SortedMap<Long, DayRows>> ahead = read(all, TimeSpan.ALL, Long.MAX_VALUE)) {
        while (ahead.hasNext()) {
          days = DayRows.sum(days, ahead.next());
        }
      }
    }
    // Today can be scored on yesterday's log.
    return new Coverage(days, observed, liesByDay(input.label(), all))
        .missing(needed, label, label ? 0 : 1);
  }

  /** The refusal of rows that need these days. */
  public static String lacks(
      String name, SortedSet<Long> days, Observed observed, OptionText option) {
    List<String> quiet =
        Stream.concat(
                observed.weekdays().stream()
                    .sorted()
                    .map(day -> day.name().substring(0, 3).toLowerCase(Locale.ROOT)),
                Stream.concat(observed.dates().stream(), days.stream().map(LocalDate::ofEpochDay))
                    .sorted()
                    .map(LocalDate::toString))
            .toList();
    return String.format(
        "%s has no rows on %s, which leader rows depend on, although it has rows on most days. Add"
            + " the missing rows, or narrow the leader with --from and --to. If nothing happened"
            + " then, add %s, or %s if the log is whole.",
        name,
        Coverage.text(days),
        quiet.size() <= LISTED_DAYS ? option.of("quiet", quiet) : "those days to quiet",
        option.of("observed", "all"));
  }

  /** The refusal of a job whose leader rows are all censored by what is known of a log. */
  public static String censorsAll(String name, TimeSpan known, OptionText option) {
    return String.format(
        "Every leader row is censored: %s %s, so no row's window is complete. Wait for more rows or"
            + " shorten the window, or add %s if nothing more will come.",
        name,
        known.to() == Long.MIN_VALUE
            ? "has no rows up to now"
            : known.from() == Long.MIN_VALUE
                ? "ends at " + Times.text(known.to())
                : "is observed from "
                    + Times.text(known.from())
                    + (known.to() == Long.MAX_VALUE ? "" : " to " + Times.text(known.to())),
        option.of("observed", "all"));
  }

  /**
   * Folders that {@code where} rules out are other logs, as those of another event or country are.
   */
  private List<InputFile> allFiles() throws IOException {
    if (input.options().time().limits() == null) {
      return files;
    }
    Listing listing = Listing.of(storage, input.label());
    return input.options().spec().where() == null
        ? listing.files()
        : Table.of(
                storage,
                listing.files(),
                listing.root(),
                Reading.of(input.options().spec(), input.options().key()),
                List.of())
            .files();
  }

  private ReadAhead<SortedMap<Long, DayRows>> read(
      List<InputFile> chosen, TimeSpan span, long enough) {
    return new ReadAhead<>(
        chosen.stream()
            .<Callable<SortedMap<Long, DayRows>>>map(file -> () -> read(file, span, enough))
            .iterator());
  }

  private SortedMap<Long, DayRows> read(InputFile file, TimeSpan span, long enough)
      throws IOException {
    InputOptions options = input.options();
    KeyReader reader = new KeyReader(input);
    DayCounter days = new DayCounter(ZoneId.of(options.time().calendar()));
    Reading all = reader.reading(shape).unfiltered();
    Reading reading =
        new Reading(
            all.spec(),
            all.wanted(),
            all.keyColumns(),
            all.shape(),
            Reading.Use.VALUES,
            true,
            span.equals(TimeSpan.ALL) ? null : reader.reach(span));
    try (Rows rows = RowFiles.open(storage, file.toPath(), reading)) {
      for (long time = Times.NONE; (time < enough || time > span.to()) && rows.next(); ) {
        time = rows.flaw() == null && reader.readTime(rows) == null ? reader.micros : Times.NONE;
        if (time != Times.NONE && span.contains(time)) {
          days.add(time);
        }
      }
    } catch (TenonException e) {
      // A file beyond the bounds need not be sound. Its rows then do not count as logged.
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
    }
    return days.byDay();
  }
}
