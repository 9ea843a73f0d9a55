package dev.tenon.join.build;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * One step's answers for one range of the leader, brought back into its order from all partitions.
 */
final class Answers {
  /** So many rows' answers are put in their places at once, which spares a merge. */
  private static final int WINDOW = 1024;

  private static final int NONE = -1;

  private final List<KeyCursor> cursors = new ArrayList<>();
  private final Slice absent;
  private final Bytes pool = new Bytes();
  private final int[] starts = new int[WINDOW];
  private final int[] lengths = new int[WINDOW];
  private final Slice view = new Slice();
  private long first = -WINDOW;

  /** The segments are this range's part of each partition's answers. */
  Answers(Storage storage, List<Segment> segments, Slice absent) throws IOException {
    this.absent = absent;
    for (Segment segment : segments) {
      KeyCursor cursor = new Keys(storage, List.of(segment)).open();
      if (cursor.next()) {
        cursors.add(cursor);
      }
    }
  }

  /** Rows are asked for in their order. */
  boolean has(long row) throws IOException {
    while (row >= first + WINDOW) {
      fill();
    }
    return starts[(int) (row - first)] != NONE;
  }

  Slice of(long row) throws IOException {
    if (!has(row)) {
      return absent;
    }
    view.set(pool.array, starts[(int) (row - first)], lengths[(int) (row - first)]);
    return view;
  }

  private void fill() throws IOException {
    first += WINDOW;
    pool.clear();
    Arrays.fill(starts, NONE);
    for (Iterator<KeyCursor> all = cursors.iterator(); all.hasNext(); ) {
      KeyCursor cursor = all.next();
      for (KeyRow entry = cursor.row; entry.origin < first + WINDOW; ) {
        starts[(int) (entry.origin - first)] = pool.length;
        lengths[(int) (entry.origin - first)] = entry.key.length;
        pool.put(entry.key);
        if (!cursor.next()) {
          all.remove();
          break;
        }
      }
    }
  }
}
