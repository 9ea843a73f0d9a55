package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Writes a range of the leader beside the pairs that each partition's {@link PairSender} has sent
 * it.
 */
public final class OrderedPairs {

  /** This is the column that {@link RowSender} fills. */
  private static final int HELD = 3;

  private final Answers answers;
  private final RowStore store;
  private final Slice key = new Slice();
  private final CRC32C crc = new CRC32C();

  public OrderedPairs(Keys entries, RowStore store) {
    this.store = store;
    answers = new Answers(entries);
  }

  /** Returns the size of the follower rows of some entries, or -1 if a leader row has several. */
  public static long bytesIfOneEach(Keys entries) throws IOException {
    long bytes = 0;
    long last = -1;
    // The pairs of one leader row may have come from several scans.
    Answers merged = new Answers(entries);
    for (Keyed pairs; (pairs = merged.next(Long.MAX_VALUE)) != null; ) {
      for (long origin : pairs.origins) {
        if (origin == last) {
          return -1;
        }
        last = origin;
      }
      bytes += Arrays.stream(pairs.values.column(2).longs()).map(extent -> (int) extent).sum();
    }
    return bytes;
  }

  public boolean hasMore() throws IOException {
    return answers.next(Long.MAX_VALUE) != null;
  }

  /**
   * Writes the records of a batch. It returns false if the rows are not those that were scanned.
   */
  public boolean write(ReadBatch batch, Vector keys, PairWriter out) throws IOException {
    Vector texts = KeyVectors.texts(keys);
    int row = 0;
    for (Keyed pairs;
        batch.size > 0 && (pairs = answers.next(batch.origins[batch.size - 1])) != null; ) {
      int[] rows = rowsOf(pairs, batch.origins, row, texts);
      if (rows == null) {
        return false;
      }
      out.write(batch, texts, rows, pairs.times.micros, followers(pairs.values));
      row = rows[rows.length - 1];
    }
    return true;
  }

  /** Finds each pair's leader row from one on, unless a row is missing or has another key. */
  private int @Nullable [] rowsOf(Keyed pairs, long[] origins, int from, Vector keys) {
    long[] checks = pairs.values.column(0).longs();
    int[] rows = new int[pairs.size];
    for (int at = 0, row = from; at < rows.length; at++) {
      while (origins[row] < pairs.origins[at]) {
        row++;
      }
      keys.view(row, key);
      if (origins[row] != pairs.origins[at]
          || checks[at] >> 1
              != RowExtent.checksum(RowExtent.of(key.array, key.offset, key.length, crc))) {
        return null;
      }
      rows[at] = row;
    }
    return rows;
  }

  private InputRows followers(Batch values) {
    long[] checks = values.column(0).longs();
    int[] partners = new int[values.size];
    for (int at = 0; at < partners.length; at++) {
      partners[at] = (int) (checks[at] & 1) - 1;
    }
    long[] places = values.column(1).longs();
    Texts held = StoredRows.NONE_HELD;
    if (values.columns.size() > HELD && values.column(HELD).store instanceof Texts sent) {
      held = sent;
      places = places.clone();
      for (int at = 0; at < places.length; at++) {
        int entry = values.column(HELD).entry(at);
        places[at] = entry < 0 ? places[at] : ~entry;
      }
    }
    return new StoredRows(partners, places, values.column(2).longs(), held, store);
  }
}
