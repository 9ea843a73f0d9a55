package dev.tenon.engine.steps;

import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.scan.Projector;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.parquet.RowPacker;
import dev.tenon.formats.rows.Projection;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads rows into one index after another, each as large as memory allows. */
final class Tables {

  private final Keyed.Cursor cursor;
  private final Loading loading;
  private final long memory;
  private final long rows;
  private @Nullable Keyed ahead;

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
        return new RowPacker(taken.columns()).finish();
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

  /** The cursor gives at most so many rows. */
  Tables(Keyed.Cursor cursor, long rows, Loading loading, long memory) throws IOException {
    this.cursor = cursor;
    this.rows = rows;
    this.loading = loading;
    this.memory = Math.min(memory, Index.MAX_BYTES);
    ahead = cursor.next();
  }

  /** Returns all of some rows in one table. */
  static Index whole(Keys rows, Loading loading, boolean traced) throws IOException {
    return new Tables(rows.batches(), rows.rows(), loading, 0).next(true, traced);
  }

  /** Returns about how much memory these rows take in a table. */
  static long cost(Keys rows, Loading loading) {
    return rows.bytes() + rows.rows() * loading.rowBytes();
  }

  /** The same for one batch, with the room that {@link #fit} leaves. */
  static long cost(Keyed rows, Loading loading) {
    return 2 * rows.toBatch().bytes(0, rows.size) + (long) rows.size * loading.rowBytes();
  }

  /** Returns whether one table surely holds them. Arrays that grow need room too. */
  static boolean fit(Keys rows, Loading loading, long memory) {
    return cost(rows, loading) + rows.bytes() <= Math.min(memory, Index.MAX_BYTES);
  }

  Index next() throws IOException {
    return next(false, true);
  }

  boolean hasMore() {
    return ahead != null;
  }

  /**
   * With {@code all}, it takes every row, whatever that costs. Only a table that is traced has its
   * rows' origins.
   */
  private Index next(boolean all, boolean traced) throws IOException {
    Index.Builder table = new Index.Builder(all ? (int) rows : 0, true);
    if (ahead == null) {
      table.add(KeyVectors.nulls(0), Moments.NONE, loading.none());
    }
    for (long used = 0; ahead != null && (all || used < memory); ahead = cursor.next()) {
      Keyed more = ahead.with(loading.values(ahead.values));
      if (traced) {
        table.add(more);
      } else {
        table.add(more.key, more.times, more.values);
      }
      used += all ? 0 : cost(more, loading);
    }
    return table.finish();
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
