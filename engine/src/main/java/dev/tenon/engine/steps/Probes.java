package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The leader's keys in one partition, each with its id in a table. They can be gone through again.
 */
final class Probes {
  /** What is kept of a probe between two passes. */
  private static final int ROW_BYTES = 32;

  private final Keys all;
  private final Index index;

  private final long memory;
  private final Runnable keepAlive;
  private @Nullable List<Map.Entry<Keyed, int[]>> kept;

  interface Taker {
    void accept(Keyed probes, int[] keys) throws IOException;
  }

  /** The probes whose key it lacks are left out. */
  Probes(Keys all, Index index, long memory, Runnable keepAlive) {
    this.all = all;
    this.index = index;

    this.memory = memory;
    this.keepAlive = keepAlive;
  }

  void each(Taker taker) throws IOException {
    if (kept != null) {
      for (Map.Entry<Keyed, int[]> batch : kept) {
        taker.accept(batch.getKey(), batch.getValue());
        keepAlive.run();
      }
      return;
    }
    List<Map.Entry<Keyed, int[]>> batches = new ArrayList<>();
    long room = memory;
    Keyed.Cursor cursor = all.batches();
    for (Keyed read; (read = cursor.next()) != null; keepAlive.run()) {
      int[] found = index.find(read.key);
      int[] rows = KeyVectors.present(found);
      Keyed probes = read.pick(rows).withKey(KeyVectors.nulls(rows.length));
      int[] keys = new int[rows.length];
      Arrays.setAll(keys, at -> found[rows[at]]);
      taker.accept(probes, keys);
      room -= (long) ROW_BYTES * rows.length;
      if (room < 0) {
        batches.clear();
      } else {
        batches.add(Map.entry(probes, keys));
      }
    }
    kept = room < 0 ? null : batches;
  }
}
