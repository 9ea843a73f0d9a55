package dev.tenon.engine.steps;

import dev.tenon.api.Span;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A step's rule over one index of its rows. */
interface Finder {

  /** What some leader rows have got. */
  final class Answer {
    /** How many rows count for each, or at least whether any does. */
    final long[] rows;

    /** Of the row that was taken, or of the newest that counts. */
    final Moments times;

    /** They are the step's columns, but see {@link HistoryFinder#ofSlice}. */
    final Batch values;

    /**
     * Where the build has not said which credit it wants: the place of a row that each would get
     * under {@code credit: all} alone, or -1. It is also -1 where that row would change nothing.
     */
    final int @Nullable [] lost;

    Answer(long[] rows, Moments times, Batch values, int @Nullable [] lost) {
      this.rows = rows;
      this.times = times;
      this.values = values;
      this.lost = lost;
    }
  }

  /** The keys are the table's ids for those of the probes. */
  Answer find(Keyed probes, int[] keys) throws IOException;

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
  static Finder ofFeature(BuildLayout layout, int number, Index index) {
    Step step = layout.plan.steps().get(number);
    return switch (step.kind()) {
      case HISTORY -> new HistoryFinder(layout, number, index);
      case LATEST ->
          (probes, keys) -> take(index, latest(step.window(), index, probes.times, keys));
      default -> {
        int last = step.duplicates() == Rule.Duplicates.LAST ? 1 : 0;
        yield (probes, keys) -> {
          int[] places = index.starts(keys, last);
          for (int row = 0; row < places.length; row++) {
            places[row] = (places[row] - last) | (keys[row] >> 31);
          }
          return take(index, places);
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

  /** Gives each leader row the row at a place, or none for a negative one. */
  static Answer take(Index index, int[] places) {
    long[] rows = new long[places.length];
    for (int row = 0; row < places.length; row++) {
      rows[row] = ~(long) places[row] >>> 63;
    }
    return new Answer(rows, index.times.pick(places), index.values(places), null);
  }
}
