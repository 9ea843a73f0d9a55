package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Wiring;
import dev.tenon.engine.time.DayCounter;
import dev.tenon.engine.time.DayRows;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What some files hold of an input, in a form that does not depend on how its rows are shared out
 * among files or ordered in them. So compacting a log, or appending to it, changes no earlier day.
 *
 * @param cells of the rows that pass the filter and are on no list of keys
 * @param beforeLists the same with the listed rows
 * @param dates by the day of their own time, with the rows that a filter leaves out
 */
record RowPrints(List<Cell> cells, List<Cell> beforeLists, SortedMap<Long, DayRows> dates) {
  /**
   * The rows that are within the reach of the days from {@code first} to {@code last}, which are
   * epoch days.
   */
  record Cell(long first, long last, long rows, long hashSum) {
    Cell plus(Cell more) {
      return new Cell(first, last, rows + more.rows, hashSum + more.hashSum);
    }
  }

  /**
   * The times of an input that can change a day's rows. An earlier leader row never takes a later
   * one's credit.
   */
  static TimeSpan reach(BuildPlan day, int input, Wiring wiring) {
    TimeSpan reach = day.reach(input, wiring);
    return input == 0 ? new TimeSpan(day.bounds().from(), reach.to()) : reach;
  }

  /** How far that reaches before a day's start, as a negative span, and after its end. */
  static TimeSpan margins(BuildPlan plan, int input, Wiring wiring) {
    return reach(plan.within(new TimeSpan(0, 0)), input, wiring);
  }

  static RowPrints of(
      Storage storage, BuildLayout layout, int input, InputFile file, Runnable keepAlive)
      throws IOException {
    Reading reading = layout.reading(input);
    Shape shape = requireNonNull(reading.shape());
    RowPrints kept = pass(storage, layout, input, file, reading, keepAlive);
    RowPrints chosen =
        shape.lists().isEmpty()
            ? kept
            : pass(
                storage,
                layout,
                input,
                file,
                reading.with(shape.excluding(List.of(), List.of())),
                keepAlive);
    RowPrints all =
        reading.spec().where() == null
            ? chosen
            : pass(storage, layout, input, file, reading.unfiltered(), keepAlive);
    storage.checkUnchanged(file);
    return new RowPrints(kept.cells, chosen.cells, all.dates);
  }

  private static RowPrints pass(
      Storage storage,
      BuildLayout layout,
      int input,
      InputFile file,
      Reading reading,
      Runnable keepAlive)
      throws IOException {
    BuildPlan plan = layout.plan;
    KeyReader reader = new KeyReader(plan.input(input, layout.wiring));
    TimeSpan margins = margins(plan, input, layout.wiring);
    ZoneId zone = ZoneId.of(plan.recipe().zone());
    // The two ends of a reach may lie on either side of a clock change, and each keeps its own
    // offset.
    LocalDays firsts = new LocalDays(zone);
    LocalDays lasts = new LocalDays(zone);
    RowHash hashes = new RowHash();
    Map<List<Long>, Cell> cells = new HashMap<>();
    // Neighbouring rows mostly fall into one cell, which is entered once for them all.
    Cell latest = null;
    DayCounter dates = new DayCounter(zone);
    boolean timed = plan.table(input).time() != null;
    try (Rows rows = RowFiles.open(storage, file.toPath(), reading.with(Reading.Use.FIELDS))) {
      for (long count = 0; rows.next(); count++) {
        if (count % Progress.EVERY == 0) {
          keepAlive.run();
        }
        if (reader.read(rows) != null) {
          continue;
        }
        long time = reader.micros;
        long first = timed ? firsts.dayOf(time - margins.to()) : Long.MIN_VALUE;
        long last =
            margins.from() == Long.MIN_VALUE ? Long.MAX_VALUE : lasts.dayOf(time - margins.from());
        Cell own = new Cell(first, last, 1, hashes.of(reader.key, time, rows, reading.spec()));
        if (latest != null && latest.first == first && latest.last == last) {
          latest = latest.plus(own);
        } else {
          enter(latest, cells);
          latest = own;
        }
        if (timed) {
          dates.add(time);
        }
      }
    }
    enter(latest, cells);
    return new RowPrints(List.copyOf(cells.values()), List.of(), dates.byDay());
  }

  private static void enter(@Nullable Cell cell, Map<List<Long>, Cell> cells) {
    if (cell != null) {
      cells.merge(List.of(cell.first, cell.last), cell, Cell::plus);
    }
  }

  static RowPrints sum(List<RowPrints> files) {
    SortedMap<Long, DayRows> dates = new TreeMap<>();
    files.forEach(file -> file.dates.forEach((day, rows) -> dates.merge(day, rows, DayRows::plus)));
    return new RowPrints(sum(files, RowPrints::cells), sum(files, RowPrints::beforeLists), dates);
  }

  private static List<Cell> sum(List<RowPrints> files, Function<RowPrints, List<Cell>> part) {
    Map<List<Long>, Cell> cells = new HashMap<>();
    files.forEach(file -> part.apply(file).forEach(cell -> enter(cell, cells)));
    return List.copyOf(cells.values());
  }

  /** Changes whenever a row within the day's reach does. */
  static Cell printOf(List<Cell> cells, long day) {
    return cells.stream()
        .filter(cell -> cell.first <= day && day <= cell.last)
        .reduce(new Cell(day, day, 0, 0), Cell::plus);
  }

  /** How many rows are within the reach of any of these days. */
  long rowsWithin(NavigableSet<Long> days) {
    return cells.stream()
        .filter(
            cell ->
                !days.subSet(
                        cell.first, true, Math.max(cell.first, cell.last), cell.first <= cell.last)
                    .isEmpty())
        .mapToLong(Cell::rows)
        .sum();
  }
}
