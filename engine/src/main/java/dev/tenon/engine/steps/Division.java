package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.HotKey;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How rows that are too large for a table are divided: by the hashes of their keys while that makes
 * them fewer, and else into the commonest key and the others.
 */
final class Division {
  private static final int MOST_PARTS = 64;

  final int parts;

  /** It is null where the rows go by hash. */
  private final @Nullable HotKey hot;

  private final long rows;
  private final int round;

  /** How some rows came about: they were among so many before the last of so many divisions. */
  record Descent(long rowsBefore, int round) {
    static final Descent NONE = new Descent(Long.MAX_VALUE, 1);
  }

  Division(Keys input, long cost, long memory, Descent descent, Splitter splitter)
      throws IOException {
    rows = input.rows();
    round = descent.round;
    hot = rows < descent.rowsBefore - descent.rowsBefore / 10 ? null : new HotKey(input, splitter);
    parts = hot != null ? 2 : (int) Math.min(MOST_PARTS, 2 + 6 * cost / memory);
  }

  int[] partsOf(Keyed batch) {
    return hot != null ? hot.parts(batch) : KeyVectors.partitions(batch.key, parts, round);
  }

  /** Returns the key of a part that is known to have just one, and else null. */
  @Nullable Slice soleKey(int part) {
    return hot != null && part == HotKey.OWN ? hot.key : null;
  }

  /** This holds for each of its parts. */
  Descent descent() {
    return new Descent(hot != null ? Long.MAX_VALUE : rows, round + 1);
  }
}
