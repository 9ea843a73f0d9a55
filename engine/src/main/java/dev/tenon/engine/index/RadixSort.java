package dev.tenon.engine.index;

/**
 * Sorts numbers that have a position in their low bits. The library's sort takes longer to compile
 * than a job spends in it.
 */
public final class RadixSort {
  private static final int DIGIT_BITS = 11;
  private static final int DIGITS = 1 << DIGIT_BITS;

  private RadixSort() {}

  /**
   * Returns an array that begins with the first so many numbers, in the order of their bits from
   * one on. Ties keep their order. No number is negative, and the given array is overwritten.
   */
  public static long[] byBitsFrom(int lowest, long[] numbers, int count) {
    long used = bitsOf(numbers, count);
    long[] from = numbers;
    long[] to = new long[count];
    for (int shift = lowest; shift < Long.SIZE && used >>> shift != 0; shift += DIGIT_BITS) {
      spread(from, count, shift, starts(from, count, shift), to);
      long[] sorted = to;
      to = from;
      from = sorted;
    }
    return from;
  }

  private static long bitsOf(long[] numbers, int count) {
    long bits = 0;
    for (int at = 0; at < count; at++) {
      bits |= numbers[at];
    }
    return bits;
  }

  /** Returns where the numbers with each digit will start. */
  private static int[] starts(long[] numbers, int count, int shift) {
    int[] starts = new int[DIGITS + 1];
    for (int at = 0; at < count; at++) {
      starts[digit(numbers[at], shift) + 1]++;
    }
    for (int digit = 1; digit < DIGITS; digit++) {
      starts[digit] += starts[digit - 1];
    }
    return starts;
  }

  private static void spread(long[] from, int count, int shift, int[] starts, long[] to) {
    for (int at = 0; at < count; at++) {
      to[starts[digit(from[at], shift)]++] = from[at];
    }
  }

  private static int digit(long number, int shift) {
    return (int) (number >>> shift) & (DIGITS - 1);
  }
}
