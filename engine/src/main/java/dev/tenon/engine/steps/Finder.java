package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Span;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A step's rule over one {@link Table}. A key that is larger than memory makes several, in the
 * input's order, and each goes on from the answers of those before.
 */
interface Finder {
  /**
   * Some of a step's rows.
   *
   * @param last whether no rows of these keys follow
   */
  record Table(Index index, boolean last) {}

  /** What some leader rows have got so far. */
  final class Answer {
    /** How many rows count for each, or at least whether any does. */
    final long[] rows;

    /** Of the row that was taken, or of the newest that counts. */
    final Moments times;

    /** The step's columns after the last table, and else what the next table needs. */
    final Batch values;

    Answer(long[] rows, Moments times, Batch values) {
      this.rows = rows;
      this.times = times;
      this.values = values;
    }
  }

  /** The keys are the table's ids for those of the probes. */
  Answer find(Keyed probes, int[] keys, @Nullable Answer earlier) throws IOException;

  /**
   * Returns how many of the table's rows went to a leader row that is kept, censored and outside.
   * Kept rows have the keys with these ids.
   */
  default long[] fates(BitSet wanted, Index index) {
    return new long[] {index.rowsOf(wanted), 0, 0};
  }

  /** Returns how many values of the table it has passed over for being NaN. */
  default long nans() {
    return 0;
  }

  /** Returns the finder of any step but a label. Threads may share it. */
  static Finder ofFeature(BuildLayout layout, int number, Table table) {
    Step step = layout.plan.steps().get(number);
    Index index = table.index;
    return switch (step.kind()) {
      case HISTORY -> new HistoryFinder(layout, number, table);
      case LATEST ->
          (probes, keys, earlier) ->
              take(
                  index,
                  latest(step.window(), index, probes.times, keys),
                  earlier,
                  order -> order >= 0);
      default -> {
        int last = step.duplicates() == Rule.Duplicates.LAST ? 1 : 0;
        yield (probes, keys, earlier) -> {
          int[] places = index.starts(keys, last);
          for (int row = 0; row < places.length; row++) {
            places[row] = (places[row] - last) | (keys[row] >> 31);
          }
          return take(index, places, earlier, order -> last == 1);
        };
      }
    };
  }

  private static int[] latest(TimeWindow window, Index index, Moments times, int[] keys) {
    int[] starts = index.starts(keys, 0);
    int[] places =
        index.firstFrom(
            starts, index.starts(keys, 1), times.with(window.ends(times.micros)), window.withEnd());
    int[] oldest =
        window.before().contains(Span.ALL)
            ? starts
            : index.firstFrom(starts, places, times.with(window.starts(times.micros)), false);
    for (int row = 0; row < places.length; row++) {
      places[row] = (places[row] - 1) | ((places[row] - 1 - oldest[row]) >> 31);
    }
    return places;
  }

  /**
   * Gives each leader row the row at a place, or none for a negative one. The test says whether
   * that row replaces one of an earlier table, by how their times compare.
   */
  static Answer take(Index index, int[] places, @Nullable Answer earlier, IntPredicate replaces) {
    long[] rows = new long[places.length];
    for (int row = 0; row < places.length; row++) {
      rows[row] = ~(long) places[row] >>> 63;
    }
    Answer own = new Answer(rows, index.times.pick(places), index.values(places));
    if (earlier == null) {
      return own;
    }
    int[] picks = Vector.range(0, places.length);
    for (int row = 0; row < places.length; row++) {
      if (earlier.rows[row] > 0
          && (rows[row] == 0 || !replaces.test(own.times.compare(row, earlier.times, row)))) {
        picks[row] += places.length;
        rows[row] = 1;
      }
    }
    return new Answer(
        rows,
        own.times.plus(earlier.times).pick(picks),
        Batch.concat(List.of(own.values, earlier.values)).pick(picks));
  }
}
