package dev.tenon.join.match;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.records.BytesTable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;

/** Follower rows in memory, grouped by key. Within a group they are in their own order. */
final class RowTable {
  /** An upper estimate of a row's cost, besides its key. */
  private static final int ROW_BYTES = 72;

  /** Arrays are indexed by int. */
  private static final long MAX_BYTES = 1L << 30;

  final BytesTable keys;

  /** Group g is {@code members[starts[g]]} up to {@code members[starts[g + 1]]}. */
  final int[] starts;

  final int[] members;

  /** Index, location, stamp and length of each row, side by side for one cache miss. */
  private final long[] numbers;

  private final KeyRow view = new KeyRow();
  private final int[] hashes = new int[KeyRow.BATCH];

  /** Loads the next rows of a cursor over these keys. */
  RowTable(Keys all, KeyCursor cursor, int rows) throws IOException {
    keys =
        new BytesTable(
            rows, (int) Math.ceil((double) all.keyBytes() / Math.max(1, all.rows()) * rows));
    numbers = new long[rows * 4];
    int[] groups = new int[rows];
    KeyRow[] batch = KeyRow.batch();
    for (int row = 0; row < rows; ) {
      int count = cursor.next(rows - row < batch.length ? Arrays.copyOf(batch, rows - row) : batch);
      if (count == 0) {
        throw new EOFException("A key file has fewer rows than it says.");
      }
      add(batch, count, row, groups);
      row += count;
    }
    starts = new int[keys.size() + 1];
    for (int group : groups) {
      starts[group]++;
    }
    for (int group = 1; group < starts.length; group++) {
      starts[group] += starts[group - 1];
    }
    members = new int[rows];
    for (int row = rows - 1; row >= 0; row--) {
      members[--starts[groups[row]]] = row;
    }
  }

  private void add(KeyRow[] batch, int count, int first, int[] groups) {
    prefetch(batch, count);
    for (int at = 0, row = first; at < count; at++, row++) {
      groups[row] = keys.add(batch[at].key);
      numbers[row * 4] = batch[at].index;
      numbers[row * 4 + 1] = batch[at].location;
      numbers[row * 4 + 2] = batch[at].stamp;
      numbers[row * 4 + 3] = batch[at].length;
    }
  }

  void prefetch(KeyRow[] batch, int count) {
    for (int at = 0; at < count; at++) {
      hashes[at] = BytesTable.hash(batch[at].key);
    }
    keys.prefetch(hashes, count);
  }

  /** How many of these rows fit in a budget. */
  static int capacity(Keys keys, long memory) {
    return (int)
        Math.max(
            1,
            Math.min(memory, MAX_BYTES) / (ROW_BYTES + keys.keyBytes() / Math.max(1, keys.rows())));
  }

  long index(int row) {
    return numbers[row * 4];
  }

  KeyRow row(int row) {
    view.index = numbers[row * 4];
    view.location = numbers[row * 4 + 1];
    view.stamp = numbers[row * 4 + 2];
    view.length = (int) numbers[row * 4 + 3];
    return view;
  }
}
