package dev.tenon.engine.steps;

import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.Projector;
import dev.tenon.formats.rows.Projection;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Loads rows into indexes, and says what that costs. */
final class Tables {
  private Tables() {}

  /** How the rows of an input become those of a table. */
  interface Loading {
    /** Returns the values that the table is to have for those of some rows. */
    Batch values(Batch stored) throws IOException;

    /** Returns those of no rows. */
    Batch none();

    /** Returns what each row costs, beside its own bytes. */
    int rowBytes();
  }

  /** For a table of keys and times alone. */
  static final Loading BARE =
      new Loading() {
        @Override
        public Batch values(Batch stored) {
          return stored.only(0, 0);
        }

        @Override
        public Batch none() {
          return new Batch(List.of(), 0);
        }

        @Override
        public int rowBytes() {
          return Index.ROW_BYTES;
        }
      };

  static Loading of(BuildLayout layout, int step) {
    Projection taken = layout.taken(step + 1);
    Projector typing = layout.isColumnar(step + 1) ? null : new Projector(taken);
    return new Loading() {
      @Override
      public Batch values(Batch stored) throws IOException {
        return typing == null ? stored : typing.apply(stored);
      }

      @Override
      public Batch none() {
        return new ColumnsBuilder(taken.columns()).finish();
      }

      @Override
      public int rowBytes() {
        // A cell of one digit becomes a long.
        return Index.ROW_BYTES
            + (typing == null ? 0 : Long.BYTES * taken.picks().size())
            + (layout.plan.steps().get(step).isLabel()
                ? Attribution.ROW_BYTES + Long.BYTES
                : HistoryFinder.rowBytes(layout, step));
      }
    };
  }

  /** Returns all of some rows in one table. Only a table that is traced has its rows' origins. */
  static Index whole(Keys rows, Loading loading, boolean traced) throws IOException {
    Index.Builder table = new Index.Builder((int) rows.rows(), true);
    if (rows.rows() == 0) {
      table.add(KeyVectors.nulls(0), Moments.NONE, loading.none());
    }
    Keyed.Cursor cursor = rows.batches();
    for (Keyed stored; (stored = cursor.next()) != null; ) {
      Keyed more = stored.with(loading.values(stored.values));
      if (traced) {
        table.add(more);
      } else {
        table.add(more.key, more.times, more.values);
      }
    }
    return table.finish();
  }

  /** Cuts the rows of one key into slices whose tables fit in half of some memory. */
  static TimeSlices slices(Keys rows, Loading loading, long memory, Splitter splitter)
      throws IOException {
    return new TimeSlices(
        rows, batch -> cost(batch, loading), Math.min(memory, Index.MAX_BYTES) / 2, splitter);
  }

  /** Returns about how much memory these rows take in a table. */
  static long cost(Keys rows, Loading loading) {
    return rows.bytes() + rows.rows() * loading.rowBytes();
  }

  /** The same for one batch, with the room that {@link #fit} leaves. */
  private static long cost(Keyed rows, Loading loading) {
    return 2 * rows.toBatch().bytes(0, rows.size) + (long) rows.size * loading.rowBytes();
  }

  /** Returns whether one table surely holds them. Arrays that grow need room too. */
  static boolean fit(Keys rows, Loading loading, long memory) {
    return cost(rows, loading) + rows.bytes() <= Math.min(memory, Index.MAX_BYTES);
  }

  /** Refuses the first row that has the key of an earlier one, where a lookup must not choose. */
  static void refuseRepeats(BuildPlan plan, int number, Index index, LongFunction<String> where) {
    Step step = plan.steps().get(number);
    if (step.kind() == Step.Kind.LOOKUP
        && step.duplicates() == Rule.Duplicates.ERROR
        && index.keys() < index.size) {
      int key =
          IntStream.range(0, index.keys())
              .filter(one -> index.start(one + 1) - index.start(one) > 1)
              .boxed()
              .min(Comparator.comparing(one -> index.origin(index.start(one) + 1)))
              .orElseThrow();
      throw plan.places()
          .refusal(
              step.table().field(),
              String.format(
                  "%s repeats the key '%.200s' of %s; remove one, or choose duplicates: first or"
                      + " last.",
                  where.apply(index.origin(index.start(key) + 1)),
                  index.key(key),
                  where.apply(index.origin(index.start(key)))));
    }
  }
}
