package dev.tenon.formats.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Integers, booleans, short decimals and times as Parquet stores them, and the bits of floats. */
public final class Numbers extends Store {
  static final int BYTES = 1 + Long.BYTES;

  // One of these has the numbers. Only a table's can be narrow, which halves their room.
  private final long[] wide;
  private final int @Nullable [] narrow;

  public Numbers(long[] values, int size) {
    super(size);
    wide = values;
    narrow = null;
  }

  Numbers(int[] values, int size) {
    super(size);
    wide = new long[0];
    narrow = values;
  }

  public long get(int entry) {
    return narrow == null ? wide[entry] : narrow[entry];
  }

  /**
   * Returns an array that begins with all entries, and must not be changed. Narrow numbers are
   * copied on every call, so a table's are better picked.
   */
  public long[] longs() {
    return narrow == null ? wide : Arrays.stream(narrow, 0, size).asLongStream().toArray();
  }

  /** Returns the number of each pick, with 0 for a null. */
  long[] longs(int[] picks) {
    long[] taken = new long[picks.length];
    if (size > 0 && narrow == null) {
      pick(wide, picks, taken);
    } else if (size > 0 && narrow != null) {
      pick(narrow, picks, taken);
    }
    return taken;
  }

  private static void pick(long[] values, int[] picks, long[] taken) {
    for (int at = 0; at < picks.length; at++) {
      int isNull = picks[at] >> 31;
      taken[at] = values[picks[at] & ~isNull] & ~isNull;
    }
  }

  private static void pick(int[] values, int[] picks, long[] taken) {
    for (int at = 0; at < picks.length; at++) {
      int isNull = picks[at] >> 31;
      taken[at] = values[picks[at] & ~isNull] & ~isNull;
    }
  }

  @Override
  Numbers gather(int[] entries, int count) {
    long[] taken = new long[count];
    if (narrow == null) {
      gather(wide, entries, taken);
    } else {
      gather(narrow, entries, taken);
    }
    return new Numbers(taken, count);
  }

  private static void gather(long[] values, int[] entries, long[] taken) {
    for (int at = 0; at < taken.length; at++) {
      taken[at] = values[entries[at]];
    }
  }

  private static void gather(int[] values, int[] entries, long[] taken) {
    for (int at = 0; at < taken.length; at++) {
      taken[at] = values[entries[at]];
    }
  }

  @Override
  long bytes(int from, int to) {
    return (long) BYTES * (to - from);
  }

  @Override
  long largest() {
    return BYTES;
  }
}
