package dev.tenon.storage.bytes;

import java.util.List;
import java.util.stream.Stream;

/**
 * Large arrays that pass from task to task. A fresh one costs page faults, and the collector copies
 * it for as long as it is young.
 */
public final class Buffers {
  /** Smaller arrays are cheap, and larger ones too rare to keep. */
  private static final int LEAST_BITS = 16;

  private static final int MOST_BITS = 23;

  /** By the bits of their length, which is a power of two. */
  private static final List<Spares<byte[]>> FREE =
      Stream.<Spares<byte[]>>generate(Spares::new).limit(MOST_BITS + 1).toList();

  private Buffers() {}

  /** Returns an array of at least this length, with any content. */
  public static byte[] take(int length) {
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(length - 1);
    if (bits < LEAST_BITS || bits > MOST_BITS) {
      return new byte[length];
    }
    return FREE.get(bits).take(() -> new byte[1 << bits]);
  }

  /** Takes back an array that nothing refers to any more. */
  public static void give(byte[] array) {
    int bits = Integer.numberOfTrailingZeros(array.length);
    if (Integer.bitCount(array.length) == 1 && bits >= LEAST_BITS && bits <= MOST_BITS) {
      FREE.get(bits).give(array);
    }
  }
}
