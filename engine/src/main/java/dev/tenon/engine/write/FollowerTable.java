package dev.tenon.engine.write;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.BitSet;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A follower's rows in memory, by key, for a leader to stream past. Threads share it. */
public final class FollowerTable {
  final Index index;

  /** It includes the rows whose key is null, which the index lacks. */
  private final long rows;

  private final boolean columnar;
  private final Texts held;

  /** No row has more bytes than this. */
  private long largestRow;

  /** The rows are as {@link FollowerScanner} has staged them. */
  public FollowerTable(Keys scanned, boolean columnar, Runnable keepAlive) throws IOException {
    this.columnar = columnar;
    rows = scanned.rows();
    TextsBuilder bytes = new TextsBuilder();
    Index.Builder all = new Index.Builder((int) rows, false);
    IOSupplier<@Nullable Batch> batches = scanned.columns();
    for (Batch batch; (batch = batches.get()) != null; keepAlive.run()) {
      Vector keys = batch.column(0);
      Batch own =
          keys.hasNulls() ? batch.pick(KeyVectors.present(requireNonNull(keys.picks))) : batch;
      all.add(
          own.column(0),
          Moments.NONE,
          columnar ? own.only(1, own.columns.size()) : placed(own, bytes));
      if (columnar) {
        largestRow = Math.max(largestRow, own.largestRow());
      }
    }
    index = all.finish();
    held = (Texts) bytes.finish().store;
  }

  /** Returns about how much memory it would take, or the greatest long if its arrays cannot. */
  public static long cost(Keys scanned) {
    long cost = scanned.bytes() + scanned.rows() * Index.ROW_BYTES;
    return cost > Index.MAX_BYTES ? Long.MAX_VALUE : cost;
  }

  /** Returns the stamps, places and extents, and moves the rows that came along into the texts. */
  private Batch placed(Batch batch, TextsBuilder texts) {
    long[] places = batch.column(2).longs();
    long[] extents = batch.column(3).longs();
    if (batch.columns.size() > 4) {
      places = places.clone();
      extents = extents.clone();
      Vector rows = batch.column(4);
      Slice view = new Slice();
      for (int row = 0; row < batch.size; row++) {
        if (rows.entry(row) >= 0) {
          places[row] = ~texts.size();
          texts.add(((Texts) rows.store).view(rows.entry(row), view));
          extents[row] = view.length;
        }
      }
    }
    int largest = 0;
    for (long extent : extents) {
      largest = Math.max(largest, (int) extent);
    }
    largestRow = Math.max(largestRow, largest);
    return Batch.of(batch.column(1), Vector.of(places), Vector.of(extents));
  }

  long largestRow() {
    return largestRow;
  }

  /** Fills in the stamps of the pairs among some records, and returns their rows. */
  FollowerRows take(int[] places, long[] stamps, RowStore store) {
    if (index.size == 0) {
      long[] none = new long[places.length];
      return new FollowerRows.Placed(places, none, none, held, store);
    }
    Batch found = index.values(places);
    long[] own = found.column(0).longs();
    for (int at = 0; at < places.length; at++) {
      stamps[at] = places[at] < 0 ? stamps[at] : own[at];
    }
    return columnar
        ? new FollowerRows.Columns(places, found.only(1, found.columns.size()))
        : new FollowerRows.Placed(
            places, found.column(1).longs(), found.column(2).longs(), held, store);
  }

  /** Counts its rows, if the leader has had the keys with these ids. */
  public Tally count(BitSet wanted, Rule rule) {
    long eligible = index.rowsOf(wanted);
    long matched = rule.picksOne() ? wanted.cardinality() : eligible;
    KeySample sample = new KeySample();
    Slice view = new Slice();
    for (int key = wanted.nextClearBit(0); key < index.keys(); key = wanted.nextClearBit(key + 1)) {
      sample.add(index.key(key, view));
    }
    return Tally.ofFollower(
        new JoinReport.Counts(rows, matched, rows - eligible, eligible - matched, 0, 0, 0, 0),
        sample.keys(),
        Map.of());
  }
}
