package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.RowSource;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongToIntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The way back to the leader's whole order. Each partition sends its pairs to the range of the
 * leader that they belong to, in a key file with a part for each range. An entry has the leader
 * row's origin and its key's checksum. In place of a key it has the follower's row, or else that
 * row's place and extent.
 */
public final class OrderedPairs {
  private static final int NEGATIVE = 0;
  private static final int HELD = 1;
  private static final int PLACED = 2;

  private final PriorityQueue<KeyCursor> waiting =
      new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.row.origin));
  private final RowStore store;
  private final Bytes key = new Bytes();
  private final CRC32C crc = new CRC32C();

  // These are the records in hand.
  private final int[] rows = new int[Batch.ROWS];
  private final int[] partners = new int[Batch.ROWS];
  private final long[] stamps = new long[Batch.ROWS];
  private final long[] places = new long[Batch.ROWS];
  private final long[] extents = new long[Batch.ROWS];
  private TextsBuilder held = new TextsBuilder();
  private int size;

  /** Reads one range's part of each partition's file. A leader row's entries all lie in one. */
  public OrderedPairs(Keys entries, RowStore store) throws IOException {
    this.store = store;
    for (Segment part : entries.segments()) {
      KeyCursor cursor = new Keys(entries.storage(), List.of(part)).open();
      if (cursor.next()) {
        waiting.add(cursor);
      }
    }
  }

  /**
   * The function gives the range that a leader's origin lies in.
   *
   * @param inPlace whether every range can fetch the follower's rows itself
   */
  public static Pairing.Sink into(
      KeyWriter out, LongToIntFunction rangeOf, RowSource followers, boolean inPlace) {
    KeyRow entry = new KeyRow();
    Bytes row = new Bytes();
    return new Pairing.Sink() {
      @Override
      public void expect(KeyRow[] leaderRows, @Nullable KeyRow[] followerRows, int count)
          throws IOException {
        // The sum is overwritten below. Storing it keeps the reads from being compiled away.
        entry.partner = inPlace ? 0 : followers.prefetch(followerRows, count);
      }

      @Override
      public boolean accept(KeyRow leader, @Nullable KeyRow follower) throws IOException {
        row.clear();
        if (follower != null && inPlace) {
          row.putLong(follower.location).putLong(follower.extent());
        } else if (follower != null) {
          followers.copy(follower, row);
        }
        entry.key.set(row.array, 0, row.length);
        entry.origin = leader.origin;
        entry.checksum = leader.checksum;
        entry.stamp = (follower == null ? leader : follower).stamp;
        entry.partner = follower == null ? NEGATIVE : inPlace ? PLACED : HELD;
        out.add(rangeOf.applyAsInt(leader.origin), entry);
        return false;
      }
    };
  }

  private static long extentOf(KeyRow entry) {
    return entry.partner == PLACED
        ? (long) Bytes.LONG.get(entry.key.array, entry.key.offset + Long.BYTES)
        : entry.key.length;
  }

  /** Returns the size of the follower rows of some entries, or -1 if a leader row has several. */
  public static long bytesIfOneEach(Keys entries) throws IOException {
    long bytes = 0;
    long last = -1;
    for (KeyCursor cursor = entries.open(); cursor.next(); last = cursor.row.origin) {
      if (cursor.row.origin == last) {
        return -1;
      }
      bytes += (int) extentOf(cursor.row);
    }
    return bytes;
  }

  public boolean hasMore() {
    return !waiting.isEmpty();
  }

  /**
   * Writes the records of a batch. It returns false if the rows are not those that were scanned.
   */
  public boolean write(ReadBatch batch, Vector keys, PairBatches out) throws IOException {
    int row = 0;
    while (batch.size > 0
        && hasMore()
        && waiting.element().row.origin <= batch.origins[batch.size - 1]) {
      KeyCursor first = waiting.remove();
      KeyRow entry = first.row;
      while (batch.origins[row] < entry.origin) {
        row++;
      }
      KeyVectors.text(keys, row, key);
      if (batch.origins[row] != entry.origin
          || entry.checksum != KeyRow.checksum(key.array, 0, key.length, crc)) {
        return false;
      }
      add(row, entry);
      if (size == rows.length || held.bytes() >= Batch.BYTES) {
        flush(batch, keys, out);
      }
      if (first.next()) {
        waiting.add(first);
      }
    }
    flush(batch, keys, out);
    return true;
  }

  private void add(int row, KeyRow entry) {
    rows[size] = row;
    stamps[size] = entry.stamp;
    partners[size] = entry.partner == NEGATIVE ? Vector.NULL : size;
    extents[size] = extentOf(entry);
    places[size++] =
        entry.partner == PLACED
            ? (long) Bytes.LONG.get(entry.key.array, entry.key.offset)
            : ~held.size();
    if (entry.partner == HELD) {
      held.add(entry.key);
    }
  }

  private void flush(ReadBatch batch, Vector keys, PairBatches out) throws IOException {
    if (size > 0) {
      out.write(
          batch,
          keys,
          Arrays.copyOf(rows, size),
          Arrays.copyOf(stamps, size),
          new FollowerRows.Placed(
              Arrays.copyOf(partners, size), places, extents, (Texts) held.finish().store, store));
      held = new TextsBuilder();
      size = 0;
    }
  }
}
