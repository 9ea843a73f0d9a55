package dev.tenon.join.keys;

import static dev.tenon.api.TenonException.badInput;

import java.util.BitSet;
import java.util.function.LongConsumer;

/** A set of one side's rows in a partition, by index, at one bit a row. */
public final class RowSet {
  private final long base;
  private final BitSet bits = new BitSet();

  /** An empty set that can hold any of these rows. */
  public RowSet(Keys keys) {
    base = keys.segments().isEmpty() ? 0 : keys.segments().get(0).base();
    if (keys.segments().stream()
        .anyMatch(segment -> segment.base() + segment.span() - base > Integer.MAX_VALUE)) {
      throw badInput("A partition has more than 2,147,483,647 follower rows; raise --partitions.");
    }
  }

  public void add(long index) {
    bits.set((int) (index - base));
  }

  public boolean contains(long index) {
    return bits.get((int) (index - base));
  }

  public long size() {
    return bits.cardinality();
  }

  public void forEach(LongConsumer index) {
    bits.stream().forEach(bit -> index.accept(base + bit));
  }
}
