package dev.tenon.storage.bytes;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * Large arrays that pass from task to task. A fresh one costs page faults, and the collector copies
 * it for as long as it is young. The collector may take back any that is not in use.
 */
public final class Buffers {
  /** Smaller arrays are cheap, and larger ones too rare to keep. */
  private static final int LEAST_BITS = 16;

  private static final int MOST_BITS = 23;

  /** By the bits of their length, which is a power of two. */
  private static final List<Deque<SoftReference<byte[]>>> FREE =
      Stream.<Deque<SoftReference<byte[]>>>generate(ArrayDeque::new).limit(MOST_BITS + 1).toList();

  private Buffers() {}

  /** Returns an array of at least this length, with any content. */
  public static byte[] take(int length) {
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(length - 1);
    if (bits < LEAST_BITS || bits > MOST_BITS) {
      return new byte[length];
    }
    synchronized (FREE) {
      for (SoftReference<byte[]> free; (free = FREE.get(bits).poll()) != null; ) {
        byte[] array = free.get();
        if (array != null) {
          return array;
        }
      }
    }
    return new byte[1 << bits];
  }

  /** Takes back an array that nothing refers to any more. */
  public static void give(byte[] array) {
    int bits = Integer.numberOfTrailingZeros(array.length);
    if (Integer.bitCount(array.length) == 1 && bits >= LEAST_BITS && bits <= MOST_BITS) {
      synchronized (FREE) {
        FREE.get(bits).push(new SoftReference<>(array));
      }
    }
  }
}
