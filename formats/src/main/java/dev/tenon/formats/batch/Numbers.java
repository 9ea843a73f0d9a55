package dev.tenon.formats.batch;

/** Integers, booleans, short decimals and times as Parquet stores them, and the bits of floats. */
public final class Numbers extends Store {
  static final int BYTES = 1 + Long.BYTES;

  public final long[] values;

  public Numbers(long[] values, int size) {
    super(size);
    this.values = values;
  }

  @Override
  Numbers gather(int[] entries, int count) {
    long[] taken = new long[count];
    for (int at = 0; at < count; at++) {
      taken[at] = values[entries[at]];
    }
    return new Numbers(taken, count);
  }

  @Override
  long bytes(int entry) {
    return BYTES;
  }

  @Override
  long largest() {
    return BYTES;
  }

  @Override
  long bytes() {
    return (long) BYTES * size;
  }
}
