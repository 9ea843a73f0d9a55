package dev.tenon.formats.batch;

import dev.tenon.storage.bytes.Slice;

/**
 * Strings of bytes. Each has its length in four bytes in front, as in Parquet's plain encoding, so
 * a run of them goes from a page to another in one copy.
 */
public final class Texts extends Store {
  public static final int HEAD = Integer.BYTES;

  public final byte[] bytes;

  /** Where each entry's length starts, and then where the last entry ends. The first is 0. */
  public final int[] starts;

  /** It is 0 until it has been worked out. Threads that race here find the same value. */
  private int largest;

  public Texts(byte[] bytes, int[] starts, int size) {
    super(size);
    this.bytes = bytes;
    this.starts = starts;
  }

  /** Points a slice at an entry's content. */
  public Slice view(int entry, Slice view) {
    view.set(bytes, starts[entry] + HEAD, starts[entry + 1] - starts[entry] - HEAD);
    return view;
  }

  @Override
  Texts gather(int[] entries, int count) {
    int[] from = new int[count];
    int[] to = new int[count + 1];
    for (int at = 0; at < count; at++) {
      from[at] = starts[entries[at]];
      to[at + 1] = starts[entries[at] + 1];
    }
    for (int at = 0; at < count; at++) {
      to[at + 1] = Math.addExact(to[at], to[at + 1] - from[at]);
    }
    byte[] taken = new byte[to[count]];
    for (int at = 0; at < count; ) {
      int first = at++;
      while (at < count && entries[at] == entries[at - 1] + 1) {
        at++;
      }
      System.arraycopy(bytes, from[first], taken, to[first], to[at] - to[first]);
    }
    return new Texts(taken, to, count);
  }

  @Override
  long bytes(int from, int to) {
    return (long) to - from + starts[to] - starts[from];
  }

  @Override
  long largest() {
    if (largest == 0) {
      int most = 0;
      for (int at = 0; at < size; at++) {
        most = Math.max(most, starts[at + 1] - starts[at]);
      }
      largest = most + 1;
    }
    return largest;
  }
}
