package dev.tenon.formats.batch;

/**
 * The values of one column side by side, with no nulls among them. A store never changes, so
 * vectors and threads share it. Its arrays may be longer than it needs.
 */
public abstract sealed class Store permits Numbers, Texts, Nested {
  public final int size;

  Store(int size) {
    this.size = size;
  }

  /** Returns a store of these entries, of which none is negative. */
  abstract Store gather(int[] entries, int count);

  /** Returns the {@link Batch#bytes size} of the entries from one up to another. */
  abstract long bytes(int from, int to);

  /** No entry is larger than this. */
  abstract long largest();
}
