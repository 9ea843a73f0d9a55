package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.scan.Allowance;
import dev.tenon.engine.scan.FollowerPart;
import dev.tenon.engine.scan.FollowerScanner;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** A follower's rows in memory, by key, for a leader to stream past. Threads share it. */
public final class FollowerTable {
  final Index index;

  /** It includes the rows whose key is null, which the index lacks. */
  private final long rows;

  private final FollowerValues values;

  /** About how much memory it takes. */
  public final long bytes;

  private FollowerTable(Index index, long rows, FollowerValues values, long bytes) {
    this.bytes = bytes;
    this.index = index;
    this.rows = rows;
    this.values = values;
  }

  /**
   * Makes a table of the parts that a {@link FollowerScanner} gives. Its arrays get their size from
   * the first part that has rows, since growing them is slow and takes memory.
   */
  public static final class Builder implements FollowerScanner.Taker {
    private final Allowance allowance;
    private final boolean columnar;
    private Index.Builder keys = new Index.Builder(0, false);
    private FollowerValues.Builder values;
    private long rows;
    private long keyed;
    private long expected;
    private long cost;
    private long taken;

    /** The allowance is at most {@link Index#MAX_BYTES}. */
    public Builder(Allowance allowance, boolean columnar) {
      this.allowance = allowance;
      this.columnar = columnar;
      values = new FollowerValues.Builder(0, columnar);
    }

    @Override
    public void take(FollowerPart part, double share) throws IOException {
      long count = part.batches.stream().mapToLong(batch -> batch.size).sum();
      rows += part.rows;
      keyed += count;
      cost += part.bytes + count * Index.ROW_BYTES;
      boolean first = expected == 0 && count > 0;
      if (first) {
        // A little is added for later rows that are shorter.
        expected = share >= 1 ? count : (long) (count / share * 1.1);
      }
      // The arrays have room for all expected rows, and one that grows is there twice for a moment.
      long needed =
          keyed > expected ? 2 * cost : (long) ((double) cost * expected / Math.max(1, keyed));
      allowance.take(Math.max(0, needed - taken));
      taken = Math.max(taken, needed);
      List<Batch> batches = part.batches.stream().filter(batch -> batch.size > 0).toList();
      if (first) {
        // Making the arrays takes long while the system finds their pages, so two threads share it.
        keys = new Index.Builder((int) expected, false);
        Future<FollowerValues.Builder> begun =
            ReadAhead.aside(
                () -> addValues(batches, new FollowerValues.Builder((int) expected, columnar)));
        try {
          addKeys(batches);
        } finally {
          values = ReadAhead.await(begun);
        }
      } else {
        addKeys(batches);
        addValues(batches, values);
      }
    }

    private void addKeys(List<Batch> batches) {
      for (Batch batch : batches) {
        keys.add(batch.column(0), Moments.NONE, new Batch(List.of(), batch.size));
      }
    }

    private static FollowerValues.Builder addValues(
        List<Batch> batches, FollowerValues.Builder all) {
      for (Batch batch : batches) {
        all.add(batch.only(1, batch.columns.size()));
      }
      return all;
    }

    public FollowerTable finish() {
      return new FollowerTable(keys.finish(), rows, values.finish(), taken);
    }
  }

  long largestRow() {
    return values.largestRow();
  }

  /** Returns the size of the rows at those of some places that are not negative. */
  long bytes(int[] places) {
    return values.bytes(index.rows(places));
  }

  /** Fills in the stamps of the pairs among some records, and returns their rows. */
  InputRows take(int[] places, long[] stamps, RowStore store) {
    return values.take(index.rows(places), stamps, store);
  }

  /**
   * Counts its rows, if the leader has had the keys with these ids.
   *
   * @param alwaysSampled whether unmatched keys are wanted even if it is not {@link
   *     Tally#fewMatched}
   */
  public Tally count(BitSet wanted, Rule rule, boolean alwaysSampled) {
    long eligible = index.rowsOf(wanted);
    long matched = rule.picksOne() ? wanted.cardinality() : eligible;
    JoinReport.Counts counts =
        new JoinReport.Counts(rows, matched, rows - eligible, eligible - matched, 0, 0, 0, 0);
    return Tally.ofFollower(
        counts, alwaysSampled || Tally.fewMatched(counts) ? sample(wanted) : List.of(), Map.of());
  }

  private List<String> sample(BitSet wanted) {
    KeySample sample = new KeySample();
    Slice view = new Slice();
    for (int key = wanted.nextClearBit(0); key < index.keys(); key = wanted.nextClearBit(key + 1)) {
      sample.add(index.key(key, view));
    }
    return sample.keys();
  }
}
