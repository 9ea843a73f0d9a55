package dev.tenon.engine.keys;

import com.google.protobuf.ByteString;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Batch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The key that seems to have the most of some rows. */
public final class HotKey {
  /** With {@link #OTHERS}, these are the two {@link #parts}. */
  public static final int OWN = 0;

  public static final int OTHERS = 1;

  private static final int SAMPLED = 64;

  public final Slice key;
  private final Index index;

  /** There is at least one row, and none has a null key. */
  public HotKey(Keys rows, Splitter splitter) throws IOException {
    Map<ByteString, Integer> counts = new LinkedHashMap<>();
    SplittableRandom random = new SplittableRandom(0);
    long longestGap = 2 * rows.rows() / SAMPLED + 1;
    long[] next = {0};
    Bytes room = new Bytes();
    splitter.each(
        rows,
        batch -> {
          for (; next[0] < batch.size; next[0] += 1 + random.nextLong(longestGap)) {
            KeyVectors.text(batch.key, (int) next[0], room);
            counts.merge(ByteString.copyFrom(room.array, 0, room.length), 1, Integer::sum);
          }
          next[0] -= batch.size;
        });
    key =
        new Bytes().put(Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey());
    Index.Builder one = new Index.Builder(1, false);
    one.add(RowKeys.text(key), Moments.NONE, new Batch(List.of(), 1));
    index = one.finish();
  }

  public int[] parts(Keyed rows) {
    int[] ids = index.find(rows.key);
    int[] parts = new int[ids.length];
    Arrays.setAll(parts, row -> ids[row] == Index.ABSENT ? OTHERS : OWN);
    return parts;
  }
}
