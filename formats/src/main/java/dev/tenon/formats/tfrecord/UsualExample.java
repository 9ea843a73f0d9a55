package dev.tenon.formats.tfrecord;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.stream.Stream;

/**
 * The short way through a record as TensorFlow writes it: one list of entries, each a short ASCII
 * name and a well-formed value under 16 KiB. Any other record is left to TensorFlow's parser.
 */
final class UsualExample {
  private final byte[][] wanted;

  /** A bit for the length of each wanted name, modulo 64, which rules most features out at once. */
  private final long wantedLengths;

  private final FeatureValue[] values;
  private final Slice entryName = new Slice();

  UsualExample(byte[][] wanted, FeatureValue[] values) {
    this.wanted = wanted;
    this.values = values;
    wantedLengths =
        Stream.of(wanted).mapToLong(name -> 1L << name.length).reduce(0, (a, b) -> a | b);
  }

  /**
   * Fills in the wanted values, and says whether the record is of this form and those are single.
   */
  boolean read(Slice frame) {
    byte[] bytes = frame.array;
    int at = frame.offset + TfRecord.HEADER;
    int end = frame.offset + frame.length - TfRecord.FOOTER;
    if (bytes[at] != Wire.FIELD_1 || fieldEnd(bytes, at) != end) {
      return false;
    }
    for (at = contentOf(bytes, at); at < end; ) {
      int next = fieldEnd(bytes, at);
      int name = contentOf(bytes, at) + 2;
      if (bytes[at] != Wire.FIELD_1
          || next > end
          || name > next
          || bytes[name - 2] != Wire.FIELD_1) {
        return false;
      }
      int length = bytes[name - 1];
      int value = name + length;
      if (length < 0
          || value >= next
          || bytes[value] != Wire.FIELD_2
          || fieldEnd(bytes, value) != next
          || !isAscii(bytes, name, value)
          || !isFeature(bytes, contentOf(bytes, value), next)
          || ((wantedLengths >>> length & 1) != 0 && !takeIfWanted(bytes, name, value, next))) {
        return false;
      }
      at = next;
    }
    return true;
  }

  /** A window has room behind its rows for the last word. */
  private static boolean isAscii(byte[] bytes, int from, int end) {
    long bits = 0;
    int at = from;
    for (; end - at > Long.BYTES; at += Long.BYTES) {
      bits |= (long) Bytes.LONG.get(bytes, at);
    }
    return ((bits | ((long) Bytes.LONG.get(bytes, at) << ((at - end) * Byte.SIZE)))
            & 0x8080808080808080L)
        == 0;
  }

  private static boolean isFeature(byte[] bytes, int from, int end) {
    if (from == end) {
      return true;
    }
    int kind = bytes[from];
    if ((kind != Wire.FIELD_1 && kind != Wire.FIELD_2 && kind != Wire.FIELD_3)
        || fieldEnd(bytes, from) != end) {
      return false;
    }
    for (int at = contentOf(bytes, from); at < end; ) {
      int next = fieldEnd(bytes, at);
      int first = contentOf(bytes, at);
      if (bytes[at] != Wire.FIELD_1
          || next > end
          || (kind == Wire.FIELD_2
              ? (next - first) % Float.BYTES != 0
              : kind == Wire.FIELD_3 && !areVarints(bytes, first, next))) {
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
    // Any ten bytes have one of these words among them, and few lists have a number that long.
    long open = 0;
    for (int at = from; at + Long.BYTES <= end; at += 3) {
      long ending = ~(long) Bytes.LONG.get(bytes, at) & 0x8080808080808080L;
      open |= (ending - 1) & ~ending;
    }
    int run = 0;
    for (int at = open < 0 ? from : end - 1; at < end && run < Bytes.MAX_VARINT; at++) {
      run = bytes[at] < 0 ? run + 1 : 0;
    }
    return run == 0;
  }

  /** False if the entry is wanted, but is no single value. */
  private boolean takeIfWanted(byte[] bytes, int name, int value, int end) {
    entryName.set(bytes, name, value - name);
    for (int column = 0; column < wanted.length; column++) {
      if (entryName.sameAs(wanted[column], 0, wanted[column].length)
          && !values[column].setIfSingle(bytes, contentOf(bytes, value), end)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Past any record's end if the length takes more than two bytes. The frame's footer makes these
   * reads safe.
   */
  private static int fieldEnd(byte[] bytes, int tag) {
    int low = bytes[tag + 1];
    return low >= 0
        ? tag + 2 + low
        : bytes[tag + 2] < 0 ? Integer.MAX_VALUE : tag + 3 + ((low & 0x7f) | bytes[tag + 2] << 7);
  }

  private static int contentOf(byte[] bytes, int tag) {
    return tag + (bytes[tag + 1] >= 0 ? 2 : 3);
  }
}
