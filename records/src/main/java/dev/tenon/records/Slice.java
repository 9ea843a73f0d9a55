package dev.tenon.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A view of bytes that someone else owns. It holds until its owner moves on. */
public class Slice {
  public byte[] array = new byte[0];
  public int offset;
  public int length;

  public final void set(byte[] array, int offset, int length) {
    // Most calls name the same array again, and a reference store costs a GC barrier.
    if (this.array != array) {
      this.array = array;
    }
    this.offset = offset;
    this.length = length;
  }

  public final boolean sameAs(byte[] other, int from, int count) {
    return Arrays.equals(array, offset, offset + length, other, from, from + count);
  }

  /** In the order of unsigned bytes. */
  public final int compareTo(Slice other) {
    return Arrays.compareUnsigned(array, offset, offset + length, other.array, other.offset, other.offset + other.length);
  }

  public final byte[] copy() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  @Override
  public final String toString() {
    return new String(array, offset, length, UTF_8);
  }
}
