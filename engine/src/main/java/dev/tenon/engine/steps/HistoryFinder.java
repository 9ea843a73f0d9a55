package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Span;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reading;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOBiFunction;

/**
 * Measures the rows in each window before a leader row, in a time that does not grow with their
 * number.
 */
final class HistoryFinder implements Finder {
  /** What a measure costs for each row where it works on objects, and where on an array. */
  private static final int OBJECT_BYTES = 100;

  private static final int ARRAY_BYTES = 12;

  private final Step step;

  private final Index index;

  final List<Statistic<?>> statistics = new ArrayList<>();
  private long nans;

  HistoryFinder(BuildLayout layout, int number, Index index) {
    this.index = index;
    step = layout.plan.steps().get(number);
    List<Column> columns = layout.added(number);
    List<Column> types = layout.taken(number + 1).columns();
    Batch stored = index.values();
    List<Vector> sources = new ArrayList<>();
    for (Column type : types) {
      sources.add(counting(type, stored.column(sources.size()), layout.reading(number + 1)));
    }
    for (Step.Measure measure : step.measures()) {
      int source = layout.sourceOf(number, measure);
      Column result = columns.get(statistics.size());
      statistics.add(
          source < 0
              ? new Count(result, null)
              : switch (measure.statistic()) {
                case COUNT -> new Count(result, sources.get(source));
                case SUM, MEAN ->
                    new Sum(
                        result,
                        types.get(source),
                        sources.get(source),
                        measure.statistic() == Step.Statistic.MEAN);
                case MIN, MAX, LAST ->
                    new Extreme(
                        result,
                        measure.statistic(),
                        sources.get(source),
                        index.times,
                        layout.measuresTime(number, measure));
              });
    }
  }

  /** Returns what a step's measures cost for each of its rows. */
  static int rowBytes(BuildLayout layout, int number) {
    List<Column> types = layout.taken(number + 1).columns();
    return layout.plan.steps().get(number).measures().stream()
        .filter(measure -> measure.source() != null)
        .mapToInt(
            measure -> {
              boolean integers = types.get(layout.sourceOf(number, measure)).type().isSigned();
              return switch (measure.statistic()) {
                case COUNT, LAST -> ARRAY_BYTES;
                case SUM, MEAN -> integers ? ARRAY_BYTES : OBJECT_BYTES;
                case MIN, MAX -> OBJECT_BYTES;
              };
            })
        .sum();
  }

  /** Makes nulls of the NaNs, and of the values that an option spells as null. */
  private Vector counting(Column type, Vector values, Reading reading) {
    if (!type.type().isFloating() && reading.spec().nulls().isEmpty()) {
      return values;
    }
    int[] rows = new int[values.size];
    for (int place = 0; place < rows.length; place++) {
      Object value = VectorValues.of(type, values, place);
      boolean none = reading.isNull(value);
      boolean nan =
          !none
              && ((value instanceof Double real && real.isNaN())
                  || (value instanceof Float small && small.isNaN()));
      nans += nan ? 1 : 0;
      rows[place] = none || nan ? Vector.NULL : place;
    }
    return values.pick(rows);
  }

  @Override
  public long nans() {
    return nans;
  }

  @Override
  public Answer find(Keyed probes, int[] keys) throws IOException {
    try {
      return find(probes, keys, this::results);
    } catch (Statistic.TooLarge e) {
      throw e.refusal(index.key(keys[e.row]));
    }
  }

  /**
   * For a slice of a key's rows, each answer has one value, with the states of all statistics,
   * which {@link SlicedHistory} puts together.
   */
  Answer ofSlice(Keyed probes, int[] keys) throws IOException {
    return find(probes, keys, this::states);
  }

  /** Returns such a value for all rows. */
  Slice whole() throws IOException {
    return states(Collections.nCopies(statistics.size(), new int[1]), new int[] {index.size})
        .column(0)
        .view(0, new Slice());
  }

  /** The function takes, for each statistic, where the windows start, and then where all end. */
  private Answer find(Keyed probes, int[] keys, IOBiFunction<List<int[]>, int[], Batch> measure)
      throws IOException {
    TimeWindow window = step.window();
    Moments until = probes.times.with(window.ends(probes.times.micros));
    int[] starts = index.starts(keys, 0);
    int[] ends = index.firstFrom(starts, index.starts(keys, 1), until, false);
    Map<Span, int[]> firsts = new HashMap<>();
    long[] rows = new long[probes.size];
    int[] newest = new int[probes.size];
    Arrays.fill(newest, Vector.NULL);
    for (Span span : window.before()) {
      int[] first =
          index.firstFrom(
              starts, ends, until.with(span.before(until.micros, window.zone())), false);
      firsts.put(span, first);
      noteNewest(first, ends, rows, newest);
    }
    List<int[]> froms =
        step.measures().stream().map(one -> requireNonNull(firsts.get(one.window()))).toList();
    return new Answer(rows, index.times.pick(newest), measure.apply(froms, ends), null);
  }

  private static void noteNewest(int[] firsts, int[] ends, long[] rows, int[] newest) {
    for (int row = 0; row < firsts.length; row++) {
      int isEmpty = (ends[row] - 1 - firsts[row]) >> 31;
      rows[row] |= 1 + isEmpty;
      newest[row] &= (ends[row] - 1) | isEmpty;
    }
  }

  private Batch results(List<int[]> froms, int[] ends) {
    List<Vector> results = new ArrayList<>();
    for (Statistic<?> statistic : statistics) {
      results.add(statistic.over(froms.get(results.size()), ends));
    }
    return new Batch(results, ends.length);
  }

  private Batch states(List<int[]> froms, int[] ends) throws IOException {
    TextsBuilder states = new TextsBuilder();
    Bytes state = new Bytes();
    DataOutput out = new DataOutputStream(state.asStream());
    for (int row = 0; row < ends.length; row++, state.clear()) {
      for (int at = 0; at < statistics.size(); at++) {
        statistics.get(at).save(froms.get(at)[row], ends[row], out);
      }
      states.add(state);
    }
    return Batch.of(states.finish());
  }
}
