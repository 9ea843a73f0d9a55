package dev.tenon.engine.keys;

import dev.tenon.engine.index.Index;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Sorts rows within a memory budget: sorted runs in scratch files, then one merge. Equal rows keep
 * their order.
 */
public final class KeySort {
  /** An upper estimate of what a row costs while its run is sorted, besides its key. */
  private static final int ROW_BYTES = 200;

  private static final int RUN_BUFFER = 32 << 10;

  /** Takes the row that a cursor stands on. */
  public interface Sink {
    void accept(KeyCursor row) throws IOException;
  }

  /** Compares a row of one batch with a row of another. */
  public interface Order {
    int compare(RowKeys one, int row, RowKeys other, int otherRow);

    /** Returns the order of the keys' bytes, for one thread. */
    static Order ofKeys() {
      Slice first = new Slice();
      Slice second = new Slice();
      return (one, row, other, otherRow) ->
          one.keys.view(row, first).order(other.keys.view(otherRow, second));
    }

    /** Returns the order of times and then of keys, for one thread. */
    static Order ofTimes() {
      Order keys = ofKeys();
      return (one, row, other, otherRow) -> {
        int order = one.times.compare(row, other.times, otherRow);
        return order != 0 ? order : keys.compare(one, row, other, otherRow);
      };
    }
  }

  private KeySort() {}

  public static void sort(Keys keys, Order order, long memory, Path scratch, Sink sink)
      throws IOException {
    Comparator<KeyCursor> heads =
        (one, other) -> order.compare(one.rows(), one.row(), other.rows(), other.row());
    PriorityQueue<KeyCursor> runs = new PriorityQueue<>(heads.thenComparingLong(KeyCursor::index));
    KeyCursor cursor = keys.open();
    for (RowKeys rows = take(cursor, memory); rows.size > 0; rows = take(cursor, memory)) {
      Path file = scratch.resolve(UUID.randomUUID() + ".run");
      try (KeyWriter out = new KeyWriter(keys.storage().create(file), 1, RUN_BUFFER)) {
        for (int row : sorted(rows, order)) {
          out.add(0, rows, row);
        }
      }
      KeyCursor run = Keys.of(keys.storage(), file, 0).open();
      if (run.next()) {
        runs.add(run);
      }
    }
    for (KeyCursor first = runs.poll(); first != null; first = runs.poll()) {
      sink.accept(first);
      if (first.next()) {
        runs.add(first);
      }
    }
  }

  private static List<Integer> sorted(RowKeys rows, Order order) {
    return IntStream.range(0, rows.size)
        .boxed()
        .sorted((one, other) -> order.compare(rows, one, rows, other))
        .toList();
  }

  private static RowKeys take(KeyCursor cursor, long memory) throws IOException {
    RowKeysBuilder rows = new RowKeysBuilder();
    for (long used = 0;
        used <= Math.min(memory, Index.MAX_BYTES) && cursor.next();
        used += ROW_BYTES + 2L * cursor.key().length) {
      rows.add(cursor.rows(), cursor.row(), cursor.index());
    }
    return rows.take();
  }
}
