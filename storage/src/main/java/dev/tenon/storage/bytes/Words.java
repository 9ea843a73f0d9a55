package dev.tenon.storage.bytes;

/** Looks at eight bytes at once. A byte is flagged by its high bit, and the first is the lowest. */
public final class Words {
  public static final long ONES = 0x0101010101010101L;
  public static final long LOW = 0x7f * ONES;
  public static final long HIGH = ~LOW;

  private Words() {}

  /** Flags the bytes that are 0. */
  public static long zeros(long word) {
    return ~(((word & LOW) + LOW) | word) & HIGH;
  }

  /** Returns the word's first bytes, of which there is at least one, and zeros for the others. */
  public static long first(long word, int count) {
    return word & (-1L >>> Math.max(0, Long.SIZE - Byte.SIZE * count));
  }

  /** Returns where a byte first stands from one place up to another, or else that end. */
  public static int indexOf(byte[] bytes, int from, int end, char sought) {
    int at = from;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      long found = zeros((long) Bytes.LONG.get(bytes, at) ^ (ONES * sought));
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
    while (at < end && bytes[at] != sought) {
      at++;
    }
    return at;
  }

  /**
   * Returns the number that 1 to 16 digits spell, or -1 for anything else. Eight bytes from each
   * can be read.
   */
  public static long number(byte[] bytes, int from, int length) {
    if (length < 1 || length > 2 * Long.BYTES) {
      return -1;
    }
    if (length <= Long.BYTES) {
      return digits((long) Bytes.LONG.get(bytes, from), length);
    }
    long high = digits((long) Bytes.LONG.get(bytes, from), length - Long.BYTES);
    long low = digits((long) Bytes.LONG.get(bytes, from + length - Long.BYTES), Long.BYTES);
    return (high | low) < 0 ? -1 : high * 100_000_000 + low;
  }

  private static long digits(long word, int count) {
    long digits = (word ^ (ONES * '0')) << (Long.SIZE - Byte.SIZE * count);
    if (((digits | (digits + ONES * (0x80 - 10))) & HIGH) != 0) {
      return -1;
    }
    long twos = (digits * 10 + (digits >>> 8)) & 0x00ff00ff00ff00ffL;
    long fours = (twos * 100 + (twos >>> 16)) & 0x0000ffff0000ffffL;
    return (fours * 10_000 + (fours >>> 32)) & 0xffffffffL;
  }
}
