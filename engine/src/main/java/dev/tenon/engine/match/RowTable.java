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
import dev.tenon.storage.bytes.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Follower rows in memory, with an {@link Index} for each of their keys. */
final class RowTable {
  /** A row's numbers take this much. */
  private static final int ROW_BYTES = 36;

  /** These are upper estimates of what a row costs for each key, and for a time. */
  private static final int KEY_BYTES = 36;

  private static final int TIME_BYTES = 48;

  final int rows;
  final Index[] indexes;
  private final Rule rule;

  /** By key, the rows that have it, in their order. It is null where all have. */
  private final int[] @Nullable [] keyed;

  /** Each row's index, place, extent and stamp lie side by side, for one cache miss. */
  private final long[] numbers;

  // These are the pairs in hand, and their rows in the table.
  private final Pairs pairs = new Pairs(Pairs.USUAL_SIZE);
  private final int[] paired = new int[Pairs.USUAL_SIZE];

  /** Loads the next rows of a cursor. */
  RowTable(Rule rule, KeyCursor cursor, int rows) throws IOException {
    this.rule = rule;
    this.rows = rows;
    numbers = new long[rows * 4];
    List<Index.Builder> builders =
        Stream.generate(() -> new Index.Builder(rows, rule.timed())).limit(rule.keys()).toList();
    List<BitSet> lacking = Stream.generate(BitSet::new).limit(rule.keys()).toList();
    for (int row = 0; row < rows; ) {
      RowKeys batch = cursor.nextRows(rows - row);
      if (batch == null) {
        throw new EOFException("A key file has fewer rows than it says.");
      }
      for (int key = 0; key < rule.keys(); key++) {
        add(keys(batch, rule, key), batch.times, row, builders.get(key), lacking.get(key));
      }
      addNumbers(batch, row);
      row += batch.size;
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
    int perRow = ROW_BYTES + (KEY_BYTES + (rule.timed() ? TIME_BYTES : 0)) * rule.keys();
    return (int) Math.max(1, Math.min(memory, Index.MAX_BYTES) / (perRow + key));
  }

  /** Returns the key that each row tries in a turn, which is null where the row lacks it. */
  static Vector keys(RowKeys rows, Rule rule, int turn) {
    Slice all = new Slice();
    Slice one = new Slice();
    return rule.keys() == 1
        ? rows.keys
        : KeyVectors.map(rows.keys, row -> rule.key(rows.keys.view(row, all), turn, one));
  }

  /** Returns the ids of the keys that some leader rows try in a turn, or {@link Index#ABSENT}. */
  int[] find(RowKeys leaders, int turn) {
    return indexes[turn].find(keys(leaders, rule, turn));
  }

  /** Returns the table's row at a place in the index of a key. */
  int rowAt(int key, int place) {
    int[] own = keyed[key];
    return own == null ? indexes[key].row(place) : own[indexes[key].row(place)];
  }

  long index(int row) {
    return numbers[row * 4];
  }

  /** Pairs a leader row with a row of the table. The taker gets it by the next {@link #flush}. */
  void pair(int leader, int row, int turn, IOConsumer<Pairs> taker) throws IOException {
    pairs.leaders[pairs.size] = leader;
    pairs.turns[pairs.size] = (byte) turn;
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
