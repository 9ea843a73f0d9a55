package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Words;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The short way through a record as TensorFlow writes it: one list of entries, each a short ASCII
 * name and a well-formed value under 16 KiB. Any other record is left to TensorFlow's parser.
 */
final class UsualExample {
  private static final int OTHER = -1;

  private final byte[][] wanted;

  /** A bit for the length of each wanted name, modulo 64, which rules most features out at once. */
  private final long wantedLengths;

  private final Wire packed = new Wire();

  /**
   * For each wanted name, its first eight bytes and its last eight, which are all of a short one.
   */
  private final long[] firstWords;

  private final long[] lastWords;

  UsualExample(byte[][] wanted) {
    this.wanted = wanted;
    wantedLengths =
        Stream.of(wanted).mapToLong(name -> 1L << name.length).reduce(0, (a, b) -> a | b);
    firstWords = new long[wanted.length];
    lastWords = new long[wanted.length];
    for (int column = 0; column < wanted.length; column++) {
      byte[] name = Arrays.copyOf(wanted[column], wanted[column].length + Long.BYTES);
      firstWords[column] = firstWord(name, 0, wanted[column].length);
      lastWords[column] = lastWord(name, 0, wanted[column].length);
    }
  }

  /**
   * Gives a run's next row the wanted values of a payload, and says whether that is of this form
   * and those are single.
   */
  boolean read(byte[] bytes, int from, int end, PlainRun run) {
    for (int column = 0; column < wanted.length; column++) {
      put(run, column, Rows.NO_INTEGER, 0, 0);
    }
    if (bytes[from] != Wire.FIELD_1 || fieldEnd(bytes, from) != end) {
      return false;
    }
    int at = contentOf(bytes, from);
    while (at < end) {
      int next = readShortEntry(bytes, at, end, run);
      at = next != OTHER ? next : readEntry(bytes, at, end);
    }
    return at == end;
  }

  /**
   * Returns the end of an entry of under 128 bytes whose list has one field, or {@link #OTHER}. All
   * its lengths follow from the first two, so one word shows whether the rest are right.
   */
  private int readShortEntry(byte[] bytes, int at, int end, PlainRun run) {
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
        || !isAscii(bytes, at + 4, first - 6)
        || !(kind == Wire.FIELD_3
            ? areVarints(bytes, first, next)
            : kind == Wire.FIELD_1 || (kind == Wire.FIELD_2 && size % Float.BYTES == 0))) {
      return OTHER;
    }
    for (int column = 0;
        (column = nextWanted(bytes, at + 4, length, column)) < wanted.length;
        column++) {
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
    return next;
  }

  private static void put(PlainRun run, int column, long integer, int from, int to) {
    run.integers[column][run.size] = integer;
    run.texts[column].starts[run.size] = from;
    run.texts[column].ends[run.size] = to;
  }

  /** Returns the first column from one on that has a name, or the number of columns. */
  private int nextWanted(byte[] bytes, int name, int length, int from) {
    if ((wantedLengths >>> length & 1) == 0) {
      return wanted.length;
    }
    long first = firstWord(bytes, name, length);
    long last = lastWord(bytes, name, length);
    int column = from;
    while (column < wanted.length
        && !(firstWords[column] == first
            && lastWords[column] == last
            && wanted[column].length == length
            && (length <= 2 * Long.BYTES
                || Arrays.equals(wanted[column], 0, length, bytes, name, name + length)))) {
      column++;
    }
    return column;
  }

  private static long firstWord(byte[] bytes, int name, int length) {
    return length == 0 ? 0 : Words.first((long) Bytes.LONG.get(bytes, name), length);
  }

  private static long lastWord(byte[] bytes, int name, int length) {
    return length <= Long.BYTES ? 0 : (long) Bytes.LONG.get(bytes, name + length - Long.BYTES);
  }

  /**
   * Returns the end of an entry that is well formed and not wanted, and else one past any record's.
   */
  private int readEntry(byte[] bytes, int at, int end) {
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
            && isAscii(bytes, name, value)
            && isFeature(bytes, contentOf(bytes, value), next)
            && nextWanted(bytes, name, length, 0) == wanted.length
        ? next
        : Integer.MAX_VALUE;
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
    // A bit for each of the last sixteen bytes says whether more follow it.
    long open = 0;
    long tens = 0;
    for (int at = from; at < end; at += Long.BYTES) {
      long flags = Words.first((long) Bytes.LONG.get(bytes, at), end - at) & Words.HIGH;
      open = (open >>> Byte.SIZE) | ((flags * 0x0002040810204081L) & 0xff00000000000000L);
      long twos = open & open << 1;
      long fours = twos & twos << 2;
      tens |= fours & fours << 4 & twos << 8;
    }
    return tens == 0 && bytes[end - 1] >= 0;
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
