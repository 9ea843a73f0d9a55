package dev.tenon.formats.tfrecord;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Words;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells which wanted column a feature's name is. Records mostly have their features in one order,
 * so a name is first compared with the one that stood at its place in the record before.
 */
final class FeatureNames {
  /** It ends the columns of a name. */
  static final int UNWANTED = -1;

  static final int NOT_ASCII = -2;

  private static final int PLACES = 256;

  private final byte[][] wanted;

  /** By column, the next that has the same name. */
  private final int[] repeats;

  /** A bit for the length of each wanted name, modulo 64, which rules most features out at once. */
  private final long wantedLengths;

  // By place, these describe the latest name of up to two words: its first and its last, its length
  // and its column.
  private final long[] firstWords = new long[PLACES];
  private final long[] lastWords = new long[PLACES];
  private final int[] lengths = new int[PLACES];
  private final int[] columns = new int[PLACES];

  FeatureNames(byte[][] wanted) {
    this.wanted = wanted;
    wantedLengths =
        Stream.of(wanted).mapToLong(name -> 1L << name.length).reduce(0, (a, b) -> a | b);
    repeats =
        IntStream.range(0, wanted.length)
            .map(column -> search(wanted[column], 0, wanted[column].length, column + 1))
            .toArray();
    Arrays.fill(lengths, -1);
  }

  /**
   * Returns the first column of the name at a place among a record's features. A word can be read
   * at each of its bytes.
   */
  int first(byte[] bytes, int name, int length, int place) {
    long first = Words.first((long) Bytes.LONG.get(bytes, name), length);
    long last =
        Words.first((long) Bytes.LONG.get(bytes, name + Math.max(0, length - Long.BYTES)), length);
    int slot = place & (PLACES - 1);
    if (((first ^ firstWords[slot]) | (last ^ lastWords[slot]) | (length ^ lengths[slot])) != 0) {
      firstWords[slot] = first;
      lastWords[slot] = last;
      lengths[slot] = length <= 2 * Long.BYTES ? length : -1;
      columns[slot] = lookUp(bytes, name, length);
    }
    return columns[slot];
  }

  int next(int column) {
    return repeats[column];
  }

  private int lookUp(byte[] bytes, int name, int length) {
    long bits = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      bits |= Words.first((long) Bytes.LONG.get(bytes, name + at), length - at);
    }
    return (bits & Words.HIGH) != 0 ? NOT_ASCII : search(bytes, name, length, 0);
  }

  private int search(byte[] bytes, int name, int length, int from) {
    for (int column = from;
        (wantedLengths >>> length & 1) != 0 && column < wanted.length;
        column++) {
      if (Arrays.equals(wanted[column], 0, wanted[column].length, bytes, name, name + length)) {
        return column;
      }
    }
    return UNWANTED;
  }
}
