package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Words;

/**
 * The short way through a record as TensorFlow writes it: one list of entries, each a short ASCII
 * name and a well-formed value under 16 KiB. Any other record is left to TensorFlow's parser.
 */
final class UsualExample {
  private static final int OTHER = -1;

  private final int width;
  private final FeatureNames names;
  private final Wire packed = new Wire();

  UsualExample(byte[][] wanted) {
    width = wanted.length;
    names = new FeatureNames(wanted);
  }

  /**
   * Gives a run's next row the wanted values of a payload, and says whether that is of this form
   * and those are single.
   */
  boolean read(byte[] bytes, int from, int end, PlainRun run) {
    for (int column = 0; column < width; column++) {
      put(run, column, Rows.NO_INTEGER, 0, 0);
    }
    if (bytes[from] != Wire.FIELD_1 || fieldEnd(bytes, from) != end) {
      return false;
    }
    int at = contentOf(bytes, from);
    for (int place = 0; at < end; place++) {
      int next = readShortEntry(bytes, at, end, place, run);
      at = next != OTHER ? next : readEntry(bytes, at, end, place);
    }
    return at == end;
  }

  /**
   * Returns the end of an entry of under 128 bytes whose list has one field, or {@link #OTHER}. All
   * its lengths follow from the first two, so one word shows whether the rest are right.
   */
  private int readShortEntry(byte[] bytes, int at, int end, int place, PlainRun run) {
    int head = (int) Bytes.INT.get(bytes, at);
    int next = at + 2 + ((head >>> 8) & 0xff);
    int length = head >>> 24;
    int first = at + 4 + length + 6;
    long size = (long) next - first;
    if ((head & 0x80ff80ff) != (Wire.FIELD_1 | Wire.FIELD_1 << 16) || next > end || size < 1) {
      return OTHER;
    }
    long tags = (long) Bytes.LONG.get(bytes, first - 6);
    int kind = (int) (tags >>> 16) & 0xff;
    if ((tags & 0xffffff00ffffL)
            != (Wire.FIELD_2
                | (size + 4) << 8
                | (size + 2) << 24
                | (long) Wire.FIELD_1 << 32
                | size << 40)
        || !(kind == Wire.FIELD_3
            ? areVarints(bytes, first, next)
            : kind == Wire.FIELD_1 || (kind == Wire.FIELD_2 && size % Float.BYTES == 0))) {
      return OTHER;
    }
    int column = names.first(bytes, at + 4, length, place);
    for (; column >= 0; column = names.next(column)) {
      if (kind == Wire.FIELD_1) {
        put(run, column, Rows.NO_INTEGER, first, next);
        continue;
      }
      if (kind == Wire.FIELD_2) {
        return OTHER;
      }
      packed.reset(bytes, first, next);
      long integer = packed.varint();
      if (packed.more() || integer == Rows.NO_INTEGER) {
        return OTHER;
      }
      put(run, column, integer, 0, 0);
    }
    return column == FeatureNames.UNWANTED ? next : OTHER;
  }

  private static void put(PlainRun run, int column, long integer, int from, int to) {
    run.integers[column][run.size] = integer;
    run.texts[column].starts[run.size] = from;
    run.texts[column].ends[run.size] = to;
  }

  /**
   * Returns the end of an entry that is well formed and not wanted, and else one past any record's.
   */
  private int readEntry(byte[] bytes, int at, int end, int place) {
    int next = fieldEnd(bytes, at);
    int name = contentOf(bytes, at) + 2;
    if (bytes[at] != Wire.FIELD_1 || next > end || name > next || bytes[name - 2] != Wire.FIELD_1) {
      return Integer.MAX_VALUE;
    }
    int length = bytes[name - 1];
    int value = name + length;
    return length >= 0
            && value < next
            && bytes[value] == Wire.FIELD_2
            && fieldEnd(bytes, value) == next
            && isFeature(bytes, contentOf(bytes, value), next)
            && names.first(bytes, name, length, place) == FeatureNames.UNWANTED
        ? next
        : Integer.MAX_VALUE;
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
