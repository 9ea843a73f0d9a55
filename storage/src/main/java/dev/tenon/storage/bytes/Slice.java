package dev.tenon.storage.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A view of bytes that someone else owns. It holds until its owner moves on. */
public class Slice {
  public byte[] array = new byte[0];
  public int offset;
  public int length;

  public static Slice of(byte[] array, int offset, int length) {
    Slice view = new Slice();
    view.set(array, offset, length);
    return view;
  }

  public final void set(byte[] array, int offset, int length) {
    // Most calls name the same array again, and a reference store costs a GC barrier.
    if (this.array != array) {
      this.array = array;
    }
    this.offset = offset;
    this.length = length;
  }

  public final boolean sameAs(byte[] other, int from, int count) {
    if (count != length) {
      return false;
    }
    // Keys and names are short, and for those two words beat the library's general loop.
    if (count >= 8 && count <= 16) {
      return (long) Bytes.LONG.get(array, offset) == (long) Bytes.LONG.get(other, from)
          && (long) Bytes.LONG.get(array, offset + count - 8)
              == (long) Bytes.LONG.get(other, from + count - 8);
    }
    if (count > 0 && count < 8 && array.length - offset >= 8 && other.length - from >= 8) {
      return Words.first(
              (long) Bytes.LONG.get(array, offset) ^ (long) Bytes.LONG.get(other, from), count)
          == 0;
    }
    return Arrays.equals(array, offset, offset + length, other, from, from + count);
  }

  /** In the order of unsigned bytes. */
  public final int order(Slice other) {
    return Arrays.compareUnsigned(
        array, offset, offset + length, other.array, other.offset, other.offset + other.length);
  }

  public final byte[] copy() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  @Override
  public final String toString() {
    return new String(array, offset, length, UTF_8);
  }
}
