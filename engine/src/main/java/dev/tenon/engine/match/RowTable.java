package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;

/** Follower rows in memory, grouped by each of their keys. */
final class RowTable {
  /**
   * Upper estimates of a row's cost besides its key's bytes: its own, for each key, and for a time.
   */
  private static final int ROW_BYTES = 36;

  private static final int KEY_BYTES = 36;
  private static final int TIME_BYTES = 44;

  /** Arrays are indexed by int. */
  private static final long MAX_BYTES = 1L << 30;

  final int rows;
  final Groups[] groups;

  /** Empty unless the rule needs times. */
  final RowTimes times;

  private final Rule rule;

  /** Index, location, stamp and extent of each row, side by side for one cache miss. */
  private final long[] numbers;

  private final KeyRow view = new KeyRow();
  private final Slice keyView = new Slice();
  private final int[] hashes = new int[KeyRow.BATCH];

  /** Takes what {@link #prefetch} reads, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Loads the next rows of a cursor over these keys. */
  RowTable(Rule rule, Keys all, KeyCursor cursor, int rows) throws IOException {
    this.rule = rule;
    this.rows = rows;
    int keyBytes =
        (int) Math.ceil((double) all.keyBytes() / Math.max(1, all.rows()) * rows / rule.keys());
    groups =
        Stream.generate(() -> new Groups(rows, keyBytes)).limit(rule.keys()).toArray(Groups[]::new);
    numbers = new long[rows * 4];
    times = new RowTimes(rule.timed() ? rows : 0);
    KeyRow[] batch = KeyRow.batch();
    for (int row = 0; row < rows; ) {
      int count = cursor.next(rows - row < batch.length ? Arrays.copyOf(batch, rows - row) : batch);
      if (count == 0) {
        throw new EOFException("A key file has fewer rows than it says.");
      }
      add(batch, count, row);
      row += count;
    }
    for (Groups byKey : groups) {
      byKey.seal(rule.timed() ? times : null);
    }
  }

  private void add(KeyRow[] batch, int count, int first) {
    prefetchSlots(batch, count, 0);
    for (int at = 0, row = first; at < count; at++, row++) {
      for (int key = 0; key < groups.length; key++) {
        groups[key].add(row, rule.key(batch[at].key, key, keyView));
      }
      numbers[row * 4] = batch[at].index;
      numbers[row * 4 + 1] = batch[at].location;
      numbers[row * 4 + 2] = batch[at].stamp;
      numbers[row * 4 + 3] = batch[at].extent();
      if (rule.timed()) {
        times.set(row, batch[at].micros, batch[at].nanos);
      }
    }
  }

  /** Brings what these leader rows are likely to find into the cache. */
  void prefetch(KeyRow[] batch, int count, int key) {
    prefetchSlots(batch, count, key);
    Groups byKey = groups[key];
    byKey.keys.prefetchEntries(hashes, count);
    long sum = 0;
    for (int at = 0; byKey.keys.size() > 0 && at < count; at++) {
      sum += index(byKey.member(byKey.start(hashes[at])));
    }
    fetched += sum;
  }

  private void prefetchSlots(KeyRow[] batch, int count, int key) {
    for (int at = 0; at < count; at++) {
      hashes[at] = BytesTable.hash(rule.key(batch[at].key, key, keyView));
    }
    groups[key].keys.prefetch(hashes, count);
  }

  /** The group that has a leader row's key of this number, or {@link BytesTable#ABSENT}. */
  int find(KeyRow leader, int key) {
    return groups[key].keys.find(rule.key(leader.key, key, keyView));
  }

  /** How many of these rows fit in a budget. */
  static int capacity(Rule rule, Keys keys, long memory) {
    int perRow = ROW_BYTES + KEY_BYTES * rule.keys() + (rule.timed() ? TIME_BYTES : 0);
    return (int)
        Math.max(
            1, Math.min(memory, MAX_BYTES) / (perRow + keys.keyBytes() / Math.max(1, keys.rows())));
  }

  long index(int row) {
    return numbers[row * 4];
  }

  KeyRow row(int row) {
    view.index = numbers[row * 4];
    view.location = numbers[row * 4 + 1];
    view.stamp = numbers[row * 4 + 2];
    view.setExtent(numbers[row * 4 + 3]);
    return view;
  }
}
