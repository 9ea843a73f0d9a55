package dev.tenon.engine.index;

import java.io.IOException;

/**
 * Tells of most keys that some rows do not have them, at two bytes or more for each row. Threads
 * share it.
 */
public final class KeyFilter {
  /** With more rows than these hold well, more keys just pass in vain. */
  private static final int MOST_WORDS = 1 << 22;

  private final long[] words;

  /** The cursor gives so many rows. */
  public KeyFilter(Keyed.Cursor cursor, long rows) throws IOException {
    words = new long[Integer.highestOneBit((int) Math.min(MOST_WORDS, rows / 2 + 1))];
    for (Keyed batch; (batch = cursor.next()) != null; ) {
      for (long hash : KeyVectors.hashes(batch.key)) {
        long mixed = KeyVectors.mix(hash);
        words[wordOf(mixed)] |= bitsOf(mixed);
      }
    }
  }

  private int wordOf(long mixed) {
    return (int) (mixed >>> 18) & (words.length - 1);
  }

  /** A key's three bits lie in one word, so that it costs one look at memory. */
  private static long bitsOf(long mixed) {
    return (1L << (mixed >>> 58)) | (1L << (mixed >>> 52)) | (1L << (mixed >>> 46));
  }

  /** Returns the rows whose key may be there, by the keys' {@link KeyVectors#hashes hashes}. */
  public int[] passing(long[] hashes) {
    int[] signs = new int[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      long mixed = KeyVectors.mix(hashes[row]);
      long lacking = bitsOf(mixed) & ~words[wordOf(mixed)];
      signs[row] = (int) ((lacking | -lacking) >> 63);
    }
    return KeyVectors.present(signs);
  }
}
