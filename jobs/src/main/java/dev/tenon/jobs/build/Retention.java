package dev.tenon.jobs.build;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.storage.Storage;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code _days/times.json}: which days each input has ever had rows for, so that a job can tell
 * when the oldest are gone.
 */
record Retention(List<Log> logs) {
  private static final String FILE = "times.json";

  /**
   * A log is still the same after its step or its path has been renamed, but not after both.
   *
   * @param days one with 0 rows had some at its time, and it is not known how far they went on
   */
  record Log(String name, String path, List<RowPrints.Dated> days) {}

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
                  List.of(new RowPrints.Dated(times.from(), 0))));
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

  private SortedMap<Long, RowPrints.Dated> seen(
      BuildPlan plan, int input, Collection<RowPrints.Dated> more) {
    ZoneId zone = ZoneId.of(plan.recipe().zone());
    SortedMap<Long, RowPrints.Dated> seen = new TreeMap<>();
    Stream.concat(
            logs.stream().filter(log -> isOf(log, plan, input)).flatMap(log -> log.days.stream()),
            more.stream())
        .forEach(
            day ->
                seen.merge(
                    Calendar.epochDay(zone, day.earliest()),
                    day,
                    (one, other) ->
                        new RowPrints.Dated(
                            Math.min(one.earliest(), other.earliest()),
                            Math.max(one.rows(), other.rows()))));
    return seen;
  }

  /** With what the inputs hold now, and where their losses end. */
  Retention plus(BuildPlan plan, List<RowPrints> inputs) {
    List<Log> all = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      List<RowPrints.Dated> days = new ArrayList<>(inputs.get(input).dates().values());
      TimeSpan lost = lost(plan, input, inputs.get(input));
      if (!lost.none()) {
        days.add(new RowPrints.Dated(lost.to(), 0));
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
   * The span at an input's start whose rows are gone, which may be empty. A few late rows with old
   * times outlive the files of their day, so a day counts as gone once nine in ten of its rows are,
   * and of all the rows before it.
   */
  TimeSpan lost(BuildPlan plan, int input, RowPrints now) {
    SortedMap<Long, RowPrints.Dated> seen =
        plan.table(input).time() == null ? new TreeMap<>() : seen(plan, input, List.of());
    long end = Long.MIN_VALUE;
    long had = 0;
    long has = 0;
    for (Map.Entry<Long, RowPrints.Dated> day : seen.entrySet()) {
      RowPrints.Dated was = day.getValue();
      RowPrints.Dated left =
          now.dates().getOrDefault(day.getKey(), new RowPrints.Dated(Long.MAX_VALUE, 0));
      if (left.rows() * 10 <= was.rows() && (has + left.rows()) * 10 <= had + was.rows()) {
        end = Calendar.bounds(plan, LocalDate.ofEpochDay(day.getKey()).toString()).to();
        Map.Entry<Long, RowPrints.Dated> next =
            new TreeMap<>(now.dates().tailMap(day.getKey() + 1)).firstEntry();
        // After the last day that is known, more may have come and gone.
        if (next != null && (was.rows() == 0 || day.getKey().equals(seen.lastKey()))) {
          end =
              was.rows() == 0 && !seen.containsKey(next.getKey())
                  ? next.getValue().earliest() - 1
                  : Calendar.bounds(plan, LocalDate.ofEpochDay(next.getKey()).toString()).from()
                      - 1;
        }
      } else if (left.rows() > 0 && left.earliest() > was.earliest() && has * 10 <= had) {
        end = left.earliest() - 1;
      }
      had += was.rows();
      has += left.rows();
    }
    return end == Long.MIN_VALUE
        ? TimeSpan.EMPTY
        : new TimeSpan(requireNonNull(seen.get(seen.firstKey())).earliest(), end);
  }
}
