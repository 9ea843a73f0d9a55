package dev.tenon.engine.steps;

import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Works out a step for one key that is larger than memory. Each of its {@link TimeSlices} gives a
 * part of the answer to the leader rows that visit it, and the parts are then put together.
 */
final class Sweep {
  // A part has these columns before its values. The last two are of the row that has been lost.
  private static final int SLICE = 0;
  private static final int ROWS = 1;
  private static final int LOST_ORIGIN = 2;
  private static final int LOST_TIME = 3;
  private static final int VALUES = 4;

  private final StepMatcher matcher;
  private final Step step;
  private final TimeSlices slices;
  private final StepVisits visits;
  private final StepCounter counter;
  private final List<Slice> wholes = new ArrayList<>();
  private StepCounts counts = StepCounts.NONE;
  private @Nullable Doubt credit;

  private Sweep(StepMatcher matcher, TimeSlices slices, Keys probes) throws IOException {
    this.matcher = matcher;
    this.slices = slices;
    step = matcher.step();
    visits = new StepVisits(matcher, slices, probes);
    counter = new StepCounter(step, 1);
  }

  /** As {@link StepMatcher#run}, where all rows have this key. */
  static StepCounts run(
      StepMatcher matcher, Slice key, Keys probes, Keys input, IOConsumer<Keyed> taker)
      throws IOException {
    try (TimeSlices slices =
        Tables.slices(
            input,
            Tables.of(matcher.layout(), matcher.number()),
            matcher.memory(),
            matcher.splitter())) {
      return new Sweep(matcher, slices, probes).run(probes, taker);
    } catch (Statistic.TooLarge e) {
      throw e.refusal(key);
    }
  }

  private StepCounts run(Keys probes, IOConsumer<Keyed> taker) throws IOException {
    try (Splitter.Parts visitors = slices.route(probes, visits);
        Splitter.Parts parts =
            matcher
                .splitter()
                .write(
                    slices.count,
                    out -> {
                      for (int slice = 0; slice < slices.count; slice++) {
                        match(slice, visitors.part(slice), out);
                      }
                    })) {
      SlicedHistory history =
          step.kind() == Step.Kind.HISTORY ? new SlicedHistory(matcher, wholes) : null;
      Answers answers = new Answers(parts.all());
      matcher.inPieces(
          probes,
          parts.all().bytes(),
          some -> {
            List<Keyed> found = answers.upTo(some.origins[some.size - 1]);
            if (!found.isEmpty()) {
              taker.accept(StepMatcher.found(some, combine(some, Keyed.concat(found), history)));
            }
          });
    }
    return counts
        .plus(counter.counts())
        .plus(StepCounts.ofDoubts(Stream.ofNullable(credit).toList()));
  }

  private void match(int slice, Keys visitors, BatchFileWriter out) throws IOException {
    TableMatch table =
        new TableMatch(
            matcher, visitors, slices.rows(slice), matcher.search().beside(slices, slice));
    table.each(
        (probes, keys, kept) -> {
          Finder.Answer answer =
              table.finder instanceof HistoryFinder history
                  ? history.ofSlice(probes, keys)
                  : table.finder.find(probes, keys);
          out.add(
              slice,
              new Keyed(
                  probes.key,
                  answer.times,
                  probes.origins,
                  part(slice, answer, table.index).beside(answer.values)));
        });
    if (table.finder instanceof HistoryFinder history) {
      wholes.add(history.whole());
    }
    counts = counts.plus(table.counts(BitSet.valueOf(new long[] {visits.anyKept ? 1 : 0})));
  }

  private static Batch part(int slice, Finder.Answer answer, Index index) {
    long[] numbers = new long[answer.rows.length];
    long[] origins = new long[numbers.length];
    long[] times = new long[numbers.length];
    for (int row = 0; row < numbers.length; row++) {
      int lost = answer.lost == null ? -1 : answer.lost[row];
      numbers[row] = slice;
      origins[row] = lost < 0 ? -1 : index.origin(lost);
      times[row] = lost < 0 ? 0 : index.times.micros[lost];
    }
    return Batch.of(
        Vector.of(numbers), Vector.of(answer.rows), Vector.of(origins), Vector.of(times));
  }

  /** A label takes its first part that has any row, and every other step its last. */
  private Finder.Answer combine(Keyed probes, Keyed parts, @Nullable SlicedHistory history)
      throws IOException {
    long[][] numbers =
        parts.values.only(0, VALUES).columns.stream().map(Vector::longs).toArray(long[][]::new);
    Batch given = parts.values.only(VALUES, parts.values.columns.size());
    ColumnsBuilder results = new ColumnsBuilder(matcher.layout().added(matcher.number()));
    long[] rows = new long[probes.size];
    int[] chosen = new int[probes.size];
    Arrays.fill(chosen, Vector.NULL);
    for (int row = 0, at = 0; row < probes.size; row++) {
      int from = at;
      for (; at < parts.size && parts.origins[at] == probes.origins[row]; at++) {
        chosen[row] =
            numbers[ROWS][at] > 0 && (rows[row] == 0 || !step.isLabel()) ? at : chosen[row];
        rows[row] += numbers[ROWS][at];
        if (history != null) {
          history.take((int) numbers[SLICE][at], given.column(0).view(at, new Slice()));
        }
      }
      if (history != null) {
        results.add(history.finish(visits, probes, row));
      } else if (step.isLabel() && step.credit() == StepSpec.Credit.ALL) {
        rows[row] += unvisitedRows(probes, row, Arrays.copyOfRange(numbers[SLICE], from, at));
      } else if (credit == null && (rows[row] == 0 || step.count() != null)) {
        noteLoss(probes, row, numbers, from, at);
      }
    }
    Batch values = history != null ? results.finish() : given.pick(chosen);
    if (step.isLabel() && step.count() != null) {
      values = values.only(0, values.columns.size() - 1).beside(Batch.of(Vector.of(rows)));
    }
    Finder.Answer answer = new Finder.Answer(rows, parts.times.pick(chosen), values, null);
    counter.add(
        probes, matcher.layout().plan.keptRows(probes.times.micros), new int[probes.size], answer);
    return answer;
  }

  /** Returns the rows of the slices inside a leader row's window that it has not visited. */
  private long unvisitedRows(Keyed probes, int row, long[] visited) {
    int first = visits.first(probes, row);
    int last = visits.last(probes, row);
    long rows = first < last ? slices.rowsIn(first + 1, last) : 0;
    for (long slice : visited) {
      rows -= slice > first && slice < last ? slices.rowsIn((int) slice, (int) slice + 1) : 0;
    }
    return rows;
  }

  private void noteLoss(Keyed probes, int row, long[][] numbers, int from, int to) {
    long time = probes.times.micros[row];
    for (int at = from; at < to && credit == null; at++) {
      if (numbers[LOST_ORIGIN][at] >= 0
          && matcher.layout().plan.fate(time) == BuildPlan.Fate.KEPT) {
        credit =
            new Doubt(
                Doubt.Kind.CREDIT,
                probes.origins[row],
                time,
                numbers[LOST_ORIGIN][at],
                numbers[LOST_TIME][at],
                "");
      }
    }
  }
}
