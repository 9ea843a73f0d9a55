package dev.tenon.engine.keys;

import java.util.Base64;
import java.util.BitSet;
import java.util.function.LongConsumer;

/** A set of one side's rows in a partition, by index, at one bit a row. */
public final class RowSet {
  private final long base;
  private final BitSet bits = new BitSet();

  /** An empty set that can hold any of these rows. */
  public RowSet(Keys keys) {
    base = keys.base();
  }

  public void add(long index) {
    bits.set((int) (index - base));
  }

  public boolean contains(long index) {
    return bits.get((int) (index - base));
  }

  public long count(Segment segment) {
    return of(segment).cardinality();
  }

  /** The rows of one segment, as text for a checkpoint. */
  public String save(Segment segment) {
    return Base64.getEncoder().encodeToString(of(segment).toByteArray());
  }

  public void restore(Segment segment, String saved) {
    BitSet.valueOf(Base64.getDecoder().decode(saved)).stream()
        .forEach(bit -> add(segment.base() + bit));
  }

  private BitSet of(Segment segment) {
    return bits.get((int) (segment.base() - base), (int) (segment.base() - base + segment.span()));
  }

  public void forEach(LongConsumer index) {
    bits.stream().forEach(bit -> index.accept(base + bit));
  }
}
