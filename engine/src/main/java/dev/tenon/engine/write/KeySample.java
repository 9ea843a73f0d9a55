package dev.tenon.engine.write;

import dev.tenon.storage.bytes.Slice;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.zip.CRC32C;

/**
 * A few keys from all over a partition: those with the least hashes, so that it is the same in
 * whichever order they come.
 */
public final class KeySample {
  private static final int KEYS = 200;
  private static final int MAX_KEY_BYTES = 256;

  private final CRC32C hash = new CRC32C();
  private final TreeMap<Long, String> least = new TreeMap<>();
  private long limit = Long.MAX_VALUE;

  public void add(Slice key) {
    if (key.length == 0 || key.length >= MAX_KEY_BYTES) {
      return;
    }
    hash.reset();
    hash.update(key.array, key.offset, key.length);
    if (hash.getValue() < limit) {
      least.merge(
          hash.getValue(),
          Base64.getEncoder().encodeToString(key.copy()),
          BinaryOperator.minBy(Comparator.naturalOrder()));
      if (least.size() > KEYS) {
        limit = least.pollLastEntry().getKey();
      }
    }
  }

  /** In Base64. */
  public List<String> keys() {
    return List.copyOf(least.values());
  }
}
