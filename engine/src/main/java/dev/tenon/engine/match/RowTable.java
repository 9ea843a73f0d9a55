package dev.tenon.engine.match;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follower rows in memory, with an {@link Index} for each of their keys. */
final class RowTable {
  /**
   * Upper estimates of a row's cost besides its key's bytes: its own, for each key, and for a time.
   */
  private static final int ROW_BYTES = 36;

  private static final int KEY_BYTES = 36;
  private static final int TIME_BYTES = 48;

  final int rows;
  final Index[] indexes;

  private final Rule rule;

  /** By key, the rows that have it, in their order. It is null where all have. */
  private final int[] @Nullable [] keyed;

  /** Index, location, stamp and extent of each row, side by side for one cache miss. */
  private final long[] numbers;

  private final KeyRow view = new KeyRow();
  private final Slice keyView = new Slice();

  // These are the leader rows that have been looked up together, and the ids of their first keys.
  private KeyRow[] expected = {};
  private int[] expectedIds = {};
  private int nextExpected;

  /** Takes what {@link #expect} reads, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Loads the next rows of a cursor. */
  RowTable(Rule rule, KeyCursor cursor, int rows) throws IOException {
    this.rule = rule;
    this.rows = rows;
    numbers = new long[rows * 4];
    List<Index.Builder> builders =
        Stream.generate(() -> new Index.Builder(rows, rule.timed())).limit(rule.keys()).toList();
    List<BitSet> lacking = Stream.generate(BitSet::new).limit(rule.keys()).toList();
    KeyRow[] batch = KeyRow.batch();
    for (int row = 0; row < rows; ) {
      int count = cursor.next(rows - row < batch.length ? Arrays.copyOf(batch, rows - row) : batch);
      if (count == 0) {
        throw new EOFException("A key file has fewer rows than it says.");
      }
      for (int key = 0; key < rule.keys(); key++) {
        add(batch, keys(batch, count, key), row, builders.get(key), lacking.get(key));
      }
      for (int at = 0; at < count; at++, row++) {
        numbers[row * 4] = batch[at].index;
        numbers[row * 4 + 1] = batch[at].location;
        numbers[row * 4 + 2] = batch[at].stamp;
        numbers[row * 4 + 3] = batch[at].extent();
      }
    }
    indexes = builders.stream().map(Index.Builder::finish).toArray(Index[]::new);
    keyed = new int[rule.keys()][];
    for (int key = 0; key < rule.keys(); key++) {
      BitSet nulls = lacking.get(key);
      if (!nulls.isEmpty()) {
        nulls.flip(0, rows);
        keyed[key] = nulls.stream().toArray();
      }
    }
  }

  private void add(KeyRow[] batch, Vector keys, int first, Index.Builder index, BitSet lacking) {
    Moments times = times(batch, rule.timed() ? keys.size : 0, 0);
    if (keys.picks == null) {
      index.add(keys, times, new Batch(List.of(), keys.size));
      return;
    }
    IntStream.range(0, keys.size)
        .filter(at -> keys.entry(at) < 0)
        .forEach(at -> lacking.set(first + at));
    int[] present = KeyVectors.present(keys.picks);
    index.add(
        keys.pick(present),
        rule.timed() ? times.pick(present) : times,
        new Batch(List.of(), present.length));
  }

  private Vector keys(KeyRow[] batch, int count, int key) {
    TextsBuilder keys = new TextsBuilder(count, Math.min(batch[0].key.length, 256));
    for (int at = 0; at < count; at++) {
      keys.addKey(rule.key(batch[at].key, key, keyView));
    }
    return keys.finish();
  }

  /** Returns the times of some rows, moved by so many microseconds. */
  static Moments times(KeyRow[] batch, int count, long shift) {
    long[] micros = new long[count];
    long[] nanos = null;
    for (int at = 0; at < count; at++) {
      micros[at] = batch[at].micros + shift;
      if (batch[at].nanos != 0) {
        nanos = nanos == null ? new long[count] : nanos;
        nanos[at] = batch[at].nanos;
      }
    }
    return new Moments(micros, nanos);
  }

  /** Returns the ids of some leader rows' keys of this number, or {@link Index#ABSENT}. */
  int[] find(KeyRow[] batch, int count, int key) {
    return indexes[key].find(keys(batch, count, key));
  }

  /** Looks up the leader rows that come next, and brings their first partners into the cache. */
  void expect(KeyRow[] batch, int count) {
    expected = batch;
    expectedIds = find(batch, count, 0);
    nextExpected = 0;
    int[] places = indexes[0].starts(expectedIds, 0);
    long sum = 0;
    for (int at = 0; indexes[0].size > 0 && at < count; at++) {
      sum += index(rowAt(0, places[at]));
    }
    fetched += sum;
  }

  /** Returns the id of a leader row's first key, or {@link Index#ABSENT}. */
  @SuppressWarnings("ReferenceEquality")
  int find(KeyRow leader) {
    while (nextExpected < expectedIds.length && expected[nextExpected] != leader) {
      nextExpected++;
    }
    return nextExpected < expectedIds.length
        ? expectedIds[nextExpected]
        : indexes[0].find(rule.key(leader.key, 0, keyView));
  }

  /** How many of these rows fit in a budget. */
  static int capacity(Rule rule, Keys keys, long memory) {
    int perRow = ROW_BYTES + (KEY_BYTES + (rule.timed() ? TIME_BYTES : 0)) * rule.keys();
    return (int)
        Math.max(
            1,
            Math.min(memory, Index.MAX_BYTES)
                / (perRow + keys.keyBytes() / Math.max(1, keys.rows())));
  }

  /** Returns the table's row at a place in the index of a key. */
  int rowAt(int key, int place) {
    int[] own = keyed[key];
    return own == null ? indexes[key].row(place) : own[indexes[key].row(place)];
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
