package dev.tenon.engine.match;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.io.EOFException;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Follower rows in memory, with an {@link Index} of their keys. Each row has one key, or none. */
final class RowTable {
  /** A row's numbers take this much. */
  private static final int ROW_BYTES = 36;

  /** These are upper estimates of what a row costs for its key, and for a time. */
  private static final int KEY_BYTES = 36;

  private static final int TIME_BYTES = 48;

  final int rows;
  final Index index;

  /** The rows that have a key, in their order. It is null where all have. */
  private final int @Nullable [] keyed;

  /** Each row's index, place, extent and stamp lie side by side, for one cache miss. */
  private final long[] numbers;

  // These are the pairs in hand, and their rows in the table.
  private final Pairs pairs = new Pairs(Pairs.USUAL_SIZE);
  private final int[] paired = new int[Pairs.USUAL_SIZE];

  /** Loads the next rows of a cursor. */
  RowTable(Rule rule, KeyCursor cursor, int rows) throws IOException {

    this.rows = rows;
    numbers = new long[rows * 4];
    Index.Builder builder = new Index.Builder(rows, rule.timed());
    BitSet lacking = new BitSet();
    for (int row = 0; row < rows; ) {
      RowKeys batch = cursor.nextRows(rows - row);
      if (batch == null) {
        throw new EOFException("A key file has fewer rows than it says.");
      }
      add(batch.keys, batch.times, row, builder, lacking);
      addNumbers(batch, row);
      row += batch.size;
    }
    index = builder.finish();
    keyed =
        lacking.isEmpty()
            ? null
            : IntStream.range(0, rows).filter(row -> !lacking.get(row)).toArray();
  }

  private static void add(
      Vector keys, Moments times, int first, Index.Builder index, BitSet lacking) {
    if (!keys.hasNulls()) {
      index.add(keys, times, new Batch(List.of(), keys.size));
      return;
    }
    IntStream.range(0, keys.size)
        .filter(at -> keys.entry(at) < 0)
        .forEach(at -> lacking.set(first + at));
    int[] present = KeyVectors.present(requireNonNull(keys.picks));
    index.add(keys.pick(present), times.pick(present), new Batch(List.of(), present.length));
  }

  private void addNumbers(RowKeys batch, int first) {
    for (int row = 0, at = first * 4; row < batch.size; row++, at += 4) {
      numbers[at] = batch.indices[row];
      numbers[at + 1] = batch.places[row];
      numbers[at + 2] = batch.extents[row];
      numbers[at + 3] = batch.stamps[row];
    }
  }

  /** Returns how many of these rows fit in a budget. */
  static int capacity(Rule rule, Keys keys, long memory) {
    long key = keys.bytes() / Math.max(1, keys.rows());
    int perRow = ROW_BYTES + KEY_BYTES + (rule.timed() ? TIME_BYTES : 0);
    return (int) Math.max(1, Math.min(memory, Index.MAX_BYTES) / (perRow + key));
  }

  /** Returns the ids of some leader rows' keys, or {@link Index#ABSENT}. */
  int[] find(RowKeys leaders) {
    return index.find(leaders.keys);
  }

  /** Returns the table's row at a place in the index. */
  int rowAt(int place) {
    return keyed == null ? index.row(place) : keyed[index.row(place)];
  }

  /** Returns the index that a row of the table has in its partition. */
  long indexOf(int row) {
    return numbers[row * 4];
  }

  /** Pairs a leader row with a row of the table. The taker gets it by the next {@link #flush}. */
  void pair(int leader, int row, IOConsumer<Pairs> taker) throws IOException {
    pairs.leaders[pairs.size] = leader;

    paired[pairs.size++] = row;
    if (pairs.isFull()) {
      flush(taker);
    }
  }

  void flush(IOConsumer<Pairs> taker) throws IOException {
    for (int at = 0; at < pairs.size; at++) {
      int first = paired[at] * 4;
      pairs.indices[at] = numbers[first];
      pairs.places[at] = numbers[first + 1];
      pairs.extents[at] = numbers[first + 2];
      pairs.stamps[at] = numbers[first + 3];
    }
    pairs.drainTo(taker);
  }
}
