package dev.tenon.formats.batch;

import java.util.Arrays;

/** Puts runs of numbers one after another. Many numbers stay narrow for as long as all fit. */
final class NumbersBuilder {
  /** Fewer numbers pass from one operator to the next, which would have to widen them again. */
  private static final int MANY = 16 * Batch.ROWS;

  private long[] wide = {};
  private int[] narrow = {};
  private int size;

  /** If it must grow, it makes room for so many numbers. */
  void add(Numbers more, int room) {
    long[] values = more.longs();
    int end = size + more.size;
    boolean staysNarrow = narrow.length > 0 || (size == 0 && room >= MANY);
    if (staysNarrow && areNarrow(values, more.size)) {
      narrow = narrow.length < end ? Arrays.copyOf(narrow, room) : narrow;
      putNarrow(values, more.size, narrow, size);
    } else {
      if (narrow.length > 0) {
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
  }

  Numbers finish() {
    return narrow.length > 0 ? new Numbers(narrow, size) : new Numbers(wide, size);
  }
}
