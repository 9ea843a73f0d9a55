package dev.tenon.engine.keys;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.UUID;

/**
 * Sorts rows within a memory budget: sorted runs in scratch files, then one merge. Equal rows keep
 * their order.
 */
public final class KeySort {
  /** An upper estimate of a row's objects, besides its key. */
  private static final int ROW_BYTES = 200;

  /** Takes one row, which holds only during the call. */
  public interface Sink {
    void accept(KeyRow row) throws IOException;
  }

  private KeySort() {}

  public static void sort(Keys keys, Comparator<KeyRow> by, long memory, Path scratch, Sink sink)
      throws IOException {
    Comparator<KeyRow> order = by.thenComparingLong(row -> row.index);
    PriorityQueue<KeyCursor> runs =
        new PriorityQueue<>(Comparator.comparing(run -> run.row, order));
    KeyCursor cursor = keys.open();
    for (List<KeyRow> rows = take(cursor, memory); !rows.isEmpty(); rows = take(cursor, memory)) {
      rows.sort(order);
      Path file = scratch.resolve(UUID.randomUUID() + ".run");
      try (KeyWriter out = new KeyWriter(keys.storage().create(file), 1, 16 << 10)) {
        for (KeyRow row : rows) {
          out.add(0, row);
        }
      }
      rows.clear();
      KeyCursor run = Keys.of(keys.storage(), file, 0).open();
      if (run.next()) {
        runs.add(run);
      }
    }
    for (KeyCursor first = runs.poll(); first != null; first = runs.poll()) {
      sink.accept(first.row);
      if (first.next()) {
        runs.add(first);
      }
    }
  }

  private static List<KeyRow> take(KeyCursor cursor, long memory) throws IOException {
    List<KeyRow> rows = new ArrayList<>();
    for (long used = 0; used < memory && cursor.next(); used += ROW_BYTES + cursor.row.key.length) {
      KeyRow row = new KeyRow();
      row.copyNumbers(cursor.row);
      row.key.set(cursor.row.key.copy(), 0, cursor.row.key.length);
      rows.add(row);
    }
    return rows;
  }
}
