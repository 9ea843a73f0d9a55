package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code _days/times.json}: which days each input has ever had rows for, so that a job can tell
 * when the oldest are gone.
 */
record Retention(List<Log> logs) {
  private static final String FILE = "times.json";

  /** So many rows on a day are not all withdrawn by a correction. */
  private static final int STEADY_ROWS = 20;

  /** Rows before a gap of more days than this have wrong times, and say nothing of retention. */
  private static final int GAP_DAYS = 30;

  /**
   * The rows of an input that are gone.
   *
   * @param start the span up to its earliest rows, which may be empty
   * @param holes the later days that have lost their rows
   */
  record Loss(TimeSpan start, List<TimeSpan> holes) {
    static final Loss NONE = new Loss(TimeSpan.EMPTY, List.of());
  }

  /**
   * A log is still the same after its step or its path has been renamed, but not after both.
   *
   * @param days one with 0 rows had some at its time, and it is not known how far they went on
   */
  record Log(String name, String path, List<DayRows> days) {}

  static Retention read(Storage storage, BuildPlan plan, Collection<BuildRun> finished)
      throws IOException {
    Optional<Retention> stored =
        storage.readJson(plan.out().resolve(BlockFolder.DAYS).resolve(FILE), Retention.class);
    if (stored.isPresent() && !finished.isEmpty()) {
      return stored.get();
    }
    // A release kept no such file. Its days still know the earliest time of the files that they
    // read.
    List<Log> logs = new ArrayList<>();
    for (BuildRun day : finished) {
      BuildPlan old = day.manifest().plan();
      for (int input = 0; input < old.inputs(); input++) {
        TimeSpan times = day.total(input).times();
        if (!times.none()) {
          logs.add(
              new Log(
                  old.name(input),
                  old.table(input).path(),
                  List.of(new DayRows(times.from(), times.from(), 0))));
        }
      }
    }
    return new Retention(logs);
  }

  void write(Storage storage, Path out, Path staging) throws IOException {
    storage.replace(Json.of(this) + "\n", staging, out.resolve(BlockFolder.DAYS).resolve(FILE));
  }

  private static boolean isOf(Log log, BuildPlan plan, int input) {
    return log.path.equals(plan.table(input).path())
        || (log.name.equals(plan.name(input))
            && IntStream.range(0, plan.inputs())
                .noneMatch(other -> log.path.equals(plan.table(other).path())));
  }

  private SortedMap<Long, DayRows> seen(BuildPlan plan, int input, Collection<DayRows> more) {
    ZoneId zone = ZoneId.of(plan.recipe().zone());
    SortedMap<Long, DayRows> seen = new TreeMap<>();
    Stream.concat(
            logs.stream().filter(log -> isOf(log, plan, input)).flatMap(log -> log.days.stream()),
            more.stream())
        .forEach(
            day ->
                seen.merge(
                    Calendar.epochDay(zone, day.earliest()),
                    day,
                    (one, other) ->
                        new DayRows(
                            Math.min(one.earliest(), other.earliest()),
                            Math.max(one.latest(), other.latest()),
                            Math.max(one.rows(), other.rows()))));
    return seen;
  }

  /** With what the inputs hold now, and where their losses end. */
  Retention plus(BuildPlan plan, List<RowPrints> inputs) {
    List<Log> all = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      List<DayRows> days = new ArrayList<>(inputs.get(input).dates().values());
      TimeSpan lost = lost(plan, input, inputs.get(input)).start();
      if (!lost.none()) {
        days.add(new DayRows(lost.to(), lost.to(), 0));
      }
      all.add(
          new Log(
              plan.name(input),
              plan.table(input).path(),
              List.copyOf(seen(plan, input, days).values())));
    }
    return new Retention(all);
  }

  /**
   * A few late rows with old times outlive the files of their day, so a day counts as gone once
   * nine in ten of its rows are.
   */
  Loss lost(BuildPlan plan, int input, RowPrints now) {
    SortedMap<Long, DayRows> seen =
        plan.table(input).time() == null ? new TreeMap<>() : seen(plan, input, List.of());
    LongFunction<TimeSpan> bounds =
        day -> Calendar.bounds(plan, LocalDate.ofEpochDay(day).toString());
    List<TimeSpan> holes = new ArrayList<>();
    long end = Long.MIN_VALUE;
    long had = 0;
    long has = 0;
    for (Map.Entry<Long, DayRows> entry : seen.entrySet()) {
      long day = entry.getKey();
      DayRows was = entry.getValue();
      DayRows left = now.dates().getOrDefault(day, new DayRows(Long.MAX_VALUE, Long.MIN_VALUE, 0));
      if (seen.subMap(day - GAP_DAYS, day).isEmpty()) {
        had = 0;
        has = 0;
      }
      boolean gone = left.rows() * 10 <= was.rows();
      if (gone && (has + left.rows()) * 10 <= had + was.rows()) {
        // After the last day that is known, more may have come and gone.
        SortedMap<Long, DayRows> later = now.dates().tailMap(day + 1);
        end =
            bounds
                .apply(
                    !later.isEmpty() && (was.rows() == 0 || day == seen.lastKey())
                        ? later.firstKey() - 1
                        : day)
                .to();
      } else if (gone && (was.rows() >= STEADY_ROWS || (input == 0 && was.rows() > 0))) {
        holes.add(bounds.apply(day));
      } else if (left.rows() > 0 && left.earliest() > was.earliest() && has * 10 <= had) {
        end = left.earliest() - 1;
      }
      had += was.rows();
      has += left.rows();
    }
    return new Loss(
        end == Long.MIN_VALUE
            ? TimeSpan.EMPTY
            : new TimeSpan(requireNonNull(seen.get(seen.firstKey())).earliest(), end),
        holes);
  }
}
