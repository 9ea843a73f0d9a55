package dev.tenon.formats.batch;

import java.util.Arrays;

/** Puts runs of numbers one after another. */
final class NumbersBuilder {

  private long[] wide = {};
  private int[] narrow = {};
  private int size;

  /** Whether the numbers so far are in the narrow array. */
  private boolean isNarrow;

  /** If it is narrowing, it keeps the numbers as ints for as long as all fit. */
  NumbersBuilder(boolean narrowing) {
    isNarrow = narrowing;
  }

  /** If it must grow, it makes room for so many numbers. */
  void add(Numbers more, int room) {
    long[] values = more.longs();
    int end = size + more.size;
    if (isNarrow && areNarrow(values, more.size)) {
      narrow = narrow.length < end ? Arrays.copyOf(narrow, room) : narrow;
      putNarrow(values, more.size, narrow, size);
    } else {
      if (isNarrow) {
        widen(Math.max(room, narrow.length));
      }
      wide = wide.length < end ? Arrays.copyOf(wide, room) : wide;
      System.arraycopy(values, 0, wide, size, more.size);
    }
    size = end;
  }

  private static boolean areNarrow(long[] values, int count) {
    long beyond = 0;
    for (int at = 0; at < count; at++) {
      beyond |= values[at] - Integer.MIN_VALUE;
    }
    return beyond >>> Integer.SIZE == 0;
  }

  private static void putNarrow(long[] values, int count, int[] into, int from) {
    for (int at = 0; at < count; at++) {
      into[from + at] = (int) values[at];
    }
  }

  private void widen(int room) {
    wide = new long[room];
    for (int at = 0; at < size; at++) {
      wide[at] = narrow[at];
    }
    narrow = new int[0];
    isNarrow = false;
  }

  Numbers finish() {
    return isNarrow ? new Numbers(narrow, size) : new Numbers(wide, size);
  }
}
