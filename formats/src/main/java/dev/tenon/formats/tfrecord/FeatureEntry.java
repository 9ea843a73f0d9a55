package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Words;

/**
 * The bytes of an entry of a {@code tf.Example}, which is a feature's name and its list of values.
 * The footer of the record's frame and the slack of its window make reading past its end safe.
 */
final class FeatureEntry {
  static final int OTHER = -1;

  /** Where the name of a short entry starts. */
  static final int NAME = 4;

  /** The bytes of a short entry's head beside its name: five tags, each with a length. */
  static final int HEAD = 10;

  private FeatureEntry() {}

  /**
   * Returns the bytes before the values of an entry of under 128 bytes whose list has one field, or
   * {@link #OTHER}. All its lengths follow from the first two, so one word shows whether the rest
   * are right.
   */
  static int shortHead(byte[] bytes, int at, int end) {
    int start = (int) Bytes.INT.get(bytes, at);
    int next = at + 2 + ((start >>> 8) & 0xff);
    int head = HEAD + (start >>> 24);
    long size = (long) next - at - head;
    if ((start & 0x80ff80ff) != (Wire.FIELD_1 | Wire.FIELD_1 << 16) || next > end || size < 1) {
      return OTHER;
    }
    long tags = (long) Bytes.LONG.get(bytes, at + head - 6) & 0xffffff00ffffL;
    return tags
            == (Wire.FIELD_2
                | (size + 4) << 8
                | (size + 2) << 24
                | (long) Wire.FIELD_1 << 32
                | size << 40)
        ? head
        : OTHER;
  }

  /** Returns the tag of the list of a short entry whose values start here. */
  static int kind(byte[] bytes, int values) {
    return bytes[values - 4];
  }

  /** Whether some bytes can be a field of a list with this tag. */
  static boolean isList(byte[] bytes, int from, int end, int kind) {
    return kind == Wire.FIELD_3
        ? areVarints(bytes, from, end)
        : kind == Wire.FIELD_1 || (kind == Wire.FIELD_2 && (end - from) % Float.BYTES == 0);
  }

  /**
   * Returns the number in a list of integers that has just one, and else {@link Rows#NO_INTEGER}.
   */
  static long integer(byte[] bytes, int from, int end) {
    long word = (long) Bytes.LONG.get(bytes, from);
    int size = Long.numberOfTrailingZeros(~word & Words.HIGH) / Byte.SIZE + 1;
    long high = 0;
    if (size > Long.BYTES) {
      boolean tenth = bytes[from + 8] < 0;
      high = (bytes[from + 8] & 0x7fL) << 56 | (tenth ? (long) bytes[from + 9] << 63 : 0);
      size += tenth ? 1 : 0;
    }
    // Each step closes the gaps between neighbouring groups of bits.
    long sevens = Words.first(word, size);
    long fourteens = (sevens & 0x007f007f007f007fL) | (sevens & 0x7f007f007f007f00L) >>> 1;
    long halves = (fourteens & 0x00003fff00003fffL) | (fourteens & 0x3fff00003fff0000L) >>> 2;
    return size == end - from
        ? (halves & 0xfffffffL) | (halves >>> 32) << 28 | high
        : Rows.NO_INTEGER;
  }

  /** Whether some bytes are a well-formed {@code Feature}. */
  static boolean isFeature(byte[] bytes, int from, int end) {
    if (from == end) {
      return true;
    }
    int kind = bytes[from];
    if (!isList(bytes, from, from, kind) || fieldEnd(bytes, from) != end) {
      return false;
    }
    for (int at = contentOf(bytes, from); at < end; ) {
      int next = fieldEnd(bytes, at);
      if (bytes[at] != Wire.FIELD_1
          || next > end
          || !isList(bytes, contentOf(bytes, at), next, kind)) {
        return false;
      }
      at = next;
    }
    return true;
  }

  /** The last byte must end a number, and no ten bytes in a row may all be followed by more. */
  private static boolean areVarints(byte[] bytes, int from, int end) {
    if (end - from <= Bytes.MAX_VARINT) {
      return from == end || bytes[end - 1] >= 0;
    }
    // These count in bits: the bytes of the number that is open at a word's start, and of the
    // longest.
    int open = 0;
    int longest = 0;
    for (int at = from; at < end; at += Long.BYTES) {
      long stops = ~(long) Bytes.LONG.get(bytes, at) & Words.HIGH;
      int first = Long.numberOfTrailingZeros(stops);
      longest = Math.max(longest, open + first);
      open = Long.numberOfLeadingZeros(stops) + (open & -(first / Long.SIZE));
    }
    return longest < Bytes.MAX_VARINT * Byte.SIZE && bytes[end - 1] >= 0;
  }

  /** It lies past any record's end if the length takes more than two bytes. */
  static int fieldEnd(byte[] bytes, int tag) {
    int low = bytes[tag + 1];
    return low >= 0
        ? tag + 2 + low
        : bytes[tag + 2] < 0 ? Integer.MAX_VALUE : tag + 3 + ((low & 0x7f) | bytes[tag + 2] << 7);
  }

  static int contentOf(byte[] bytes, int tag) {
    return tag + (bytes[tag + 1] >= 0 ? 2 : 3);
  }
}
