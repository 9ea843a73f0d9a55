package dev.tenon.join.build;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Groups;
import dev.tenon.join.match.RowTimes;
import dev.tenon.join.time.TimeWindow;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.RowFormat;
import java.io.IOException;
import java.util.Arrays;

/**
 * As many of a step's rows as fit in memory, in the order of key, time and input. A row is known by
 * its place in that order.
 */
final class Timeline {
  /** Arrays are indexed by int. */
  private static final long MAX_BYTES = 1L << 30;

  /**
   * An upper estimate of a row's cost beside its bytes, and again for each thing that is worked out
   * from it.
   */
  private static final int ROW_BYTES = 100;

  final BytesTable keys;
  final int rows;

  /** By place. */
  final RowTimes times;

  /** Whether no rows follow these. */
  final boolean last;

  private final Groups groups;

  /** By the row in the order of the input. */
  private long[] origins = new long[64];

  private final Bytes values = new Bytes();
  private int[] valueEnds = new int[64];
  private final Slice view = new Slice();

  /**
   * Loads the cursor's next rows, of which it passes over those with a null key. The part packs
   * what is taken of a row.
   */
  Timeline(KeyCursor cursor, RowFormat.Part part, int measures, long memory) throws IOException {
    Bytes pool = new Bytes();
    int[] keyEnds = new int[valueEnds.length];
    RowTimes rowTimes = new RowTimes(valueEnds.length);
    int rows = 0;
    boolean more = true;
    // Buffers grow by half, and the keys are held twice.
    while (rows == 0
        || 2L * (pool.length + values.length) + (long) rows * ROW_BYTES * (1 + measures)
            < Math.min(memory, MAX_BYTES)) {
      more = cursor.nextWithKey();
      if (!more) {
        break;
      }
      if (++rows == keyEnds.length) {
        keyEnds = Arrays.copyOf(keyEnds, rows * 2);
        valueEnds = Arrays.copyOf(valueEnds, rows * 2);
        origins = Arrays.copyOf(origins, rows * 2);
      }
      part.append(cursor.row.tags, values);
      valueEnds[rows] = values.length;
      keyEnds[rows] = pool.put(cursor.row.key).length;
      rowTimes.set(rows - 1, cursor.row.micros, cursor.row.nanos);
      origins[rows - 1] = cursor.row.origin;
    }
    last = !more;
    groups = new Groups(rows, pool.length);
    for (int row = 0; row < rows; row++) {
      view.set(pool.array, keyEnds[row], keyEnds[row + 1] - keyEnds[row]);
      groups.add(row, view);
    }
    groups.seal(rowTimes);
    keys = groups.keys;
    this.rows = rows;
    times = new RowTimes(rows);
    for (int place = 0; place < rows; place++) {
      int row = groups.member(place);
      times.set(place, rowTimes.micros(row), rowTimes.nanos(row));
    }
  }

  /** A key's rows lie from its start up to the next key's. */
  int start(int key) {
    return groups.start(key);
  }

  /** The place of a key's first row that is no earlier than a time, or the key's end. */
  int firstFrom(int key, long time, int nanos) {
    int low = start(key);
    for (int high = start(key + 1); low < high; ) {
      int middle = (low + high) >>> 1;
      if (times.compare(middle, time, nanos) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** With {@link #end}, the places of a key's rows in the window of a leader row at this time. */
  int first(int key, TimeWindow window, long time, int nanos) {
    return firstFrom(key, window.start(time), nanos + (window.withStart() ? 0 : 1));
  }

  /** This place is the first one after the window. */
  int end(int key, TimeWindow window, long time, int nanos) {
    return firstFrom(key, window.end(time), nanos + (window.withEnd() ? 1 : 0));
  }

  long origin(int place) {
    return origins[groups.member(place)];
  }

  /** It holds until the next call. */
  Slice value(int place) {
    int row = groups.member(place);
    view.set(values.array, valueEnds[row], valueEnds[row + 1] - valueEnds[row]);
    return view;
  }

  Lookups lookUp(Keys leaders) {
    return new Lookups(leaders.open());
  }

  /**
   * Leader rows with the numbers of their keys. Those are found a batch at a time, so that the
   * waits for memory overlap.
   */
  final class Lookups {
    private final KeyCursor cursor;
    private final KeyRow[] batch = KeyRow.batch();
    private final int[] found = new int[batch.length];
    private int size;
    private int at;

    private Lookups(KeyCursor cursor) {
      this.cursor = cursor;
    }

    boolean next() throws IOException {
      if (++at >= size) {
        at = 0;
        size = cursor.next(batch);
        for (int row = 0; row < size; row++) {
          found[row] = BytesTable.hash(batch[row].key);
        }
        keys.prefetch(found, size);
        keys.prefetchEntries(found, size);
        for (int row = 0; row < size; row++) {
          found[row] = keys.find(batch[row].key);
        }
      }
      return size > 0;
    }

    KeyRow row() {
      return batch[at];
    }

    /** {@link BytesTable#ABSENT} if no row here has it. */
    int key() {
      return found[at];
    }
  }
}
