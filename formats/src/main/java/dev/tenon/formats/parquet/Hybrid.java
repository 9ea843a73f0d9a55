package dev.tenon.formats.parquet;

import dev.tenon.storage.bytes.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;

/** Parquet's encoding of small integers, in runs that repeat one value or pack the bits of many. */
final class Hybrid {
  /** Reading and writing go by whole words, so a buffer needs so many bytes beyond its content. */
  static final int SLACK = Long.BYTES;

  /** The writer decides anew between the two kinds of run after so many values. */
  private static final int STRETCH = 512;

  private final byte[] bytes;
  private final int limit;
  private final int bits;
  private int next;

  // The run in hand has so many values left. It repeats one, or else is packed from a bit on.
  private int left;
  private boolean repeats;
  private int value;
  private long bit;

  Hybrid(byte[] bytes, int from, int limit, int bits) throws IOException {
    if (bits < 0 || bits > Integer.SIZE || from > limit) {
      throw new Codecs.Damage("a page has levels or ids that lie outside it");
    }
    this.bytes = bytes;
    this.limit = limit;
    this.bits = bits;
    next = from;
  }

  static int bitsFor(int greatest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(greatest);
  }

  private void beginRun() throws IOException {
    long header = 0;
    for (int shift = 0, part = -1; part < 0; shift += 7) {
      if (next >= limit || shift > Integer.SIZE) {
        throw new EOFException("a page has fewer values than it states");
      }
      part = bytes[next++];
      header |= (part & 0x7fL) << shift;
    }
    repeats = (header & 1) == 0;
    long count = repeats ? header >> 1 : (header >> 1) * Byte.SIZE;
    long length = repeats ? ((long) bits + 7) / Byte.SIZE : (header >> 1) * bits;
    if (length > limit - next) {
      // Some writers leave out the padding of the last run.
      length = (long) limit - next;
      count = repeats ? 0 : length * Byte.SIZE / bits;
    }
    left = (int) Math.min(count, Integer.MAX_VALUE);
    value =
        (int)
            ((long) Bytes.LONG.get(bytes, next) & ((1L << (repeats ? length * Byte.SIZE : 0)) - 1));
    bit = (long) next * Byte.SIZE;
    next += (int) length;
  }

  /** Passes over so many values if one run shows that all are this one, as where none is null. */
  boolean skipIfAll(int expected, int count) throws IOException {
    if (left == 0) {
      beginRun();
    }
    boolean all = repeats && value == expected && left >= count;
    left -= all ? count : 0;
    return all;
  }

  void read(int[] into, int from, int count) throws IOException {
    for (int at = from, end = from + count; at < end; ) {
      while (left == 0) {
        beginRun();
      }
      int taken = Math.min(left, end - at);
      if (repeats) {
        Arrays.fill(into, at, at + taken, value);
      } else {
        unpack(into, at, taken);
      }
      at += taken;
      left -= taken;
    }
  }

  private void unpack(int[] into, int from, int count) {
    long mask = (1L << bits) - 1;
    long place = bit;
    for (int at = from; at < from + count; at++, place += bits) {
      into[at] = (int) (((long) Bytes.LONG.get(bytes, (int) (place >>> 3)) >>> (place & 7)) & mask);
    }
    bit = place;
  }

  static void write(int[] values, int count, int bits, Bytes out) {
    for (int from = 0, to; from < count; from = to) {
      to = from + 1;
      while (to < count && values[to] == values[from]) {
        to++;
      }
      if (to == count || to - from >= STRETCH / 8) {
        repeat(values[from], to - from, bits, out);
      } else {
        to = Math.min(count, from + STRETCH);
        pack(values, from, to, bits, out);
      }
    }
  }

  static void repeat(int value, int count, int bits, Bytes out) {
    out.putVarint((long) count << 1).reserve(SLACK);
    Bytes.INT.set(out.array, out.length, value);
    out.length += (bits + 7) / Byte.SIZE;
  }

  private static void pack(int[] values, int from, int to, int bits, Bytes out) {
    int groups = (to - from + 7) / Byte.SIZE;
    out.putVarint(((long) groups << 1) | 1).reserve(groups * bits + SLACK);
    byte[] array = out.array;
    int place = out.length;
    out.length += groups * bits;
    long word = 0;
    for (int at = from, held = 0; at < to; at++) {
      word |= (long) values[at] << held;
      held += bits;
      if (held >= Integer.SIZE) {
        Bytes.INT.set(array, place, (int) word);
        place += Integer.BYTES;
        word >>>= Integer.SIZE;
        held -= Integer.SIZE;
      }
    }
    Bytes.INT.set(array, place, (int) word);
    Arrays.fill(array, Math.min(place + Integer.BYTES, out.length), out.length, (byte) 0);
  }
}
