package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A follower's rows in memory, by key, for a leader to stream past. Threads share it. */
public final class FollowerTable {
  final Index index;

  /** It includes the rows whose key is null, which the index lacks. */
  private final long rows;

  private final FollowerValues values;

  /** The two parts are as {@link FollowerScanner} has staged them. */
  public FollowerTable(Keys keys, Keys rest, boolean columnar, Runnable keepAlive)
      throws IOException {
    rows = keys.rows();
    // Other slots mostly wait for this table, so there is a core to spare.
    Future<FollowerValues> loading =
        ReadAhead.start(() -> new FollowerValues(rest, columnar, keepAlive));
    try {
      Index.Builder all = new Index.Builder((int) rest.rows(), false);
      IOSupplier<@Nullable Batch> batches = keys.columns();
      for (Batch batch; (batch = batches.get()) != null; keepAlive.run()) {
        Vector present = batch.column(0).present();
        all.add(present, Moments.NONE, new Batch(List.of(), present.size));
      }
      index = all.finish();
      values = ReadAhead.await(loading);
    } finally {
      loading.cancel(true);
    }
  }

  /** Returns about how much memory it would take, or the greatest long if its arrays cannot. */
  public static long cost(Keys keys, Keys rest) {
    long cost = keys.bytes() + rest.bytes() + keys.rows() * Index.ROW_BYTES;
    return cost > Index.MAX_BYTES ? Long.MAX_VALUE : cost;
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
