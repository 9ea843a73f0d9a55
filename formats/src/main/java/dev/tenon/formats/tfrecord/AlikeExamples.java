package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import java.util.Arrays;

/**
 * Reads some records feature by feature, for as long as all have the same features in the same
 * order. The head of an entry, which is all before its values, then differs from the first record's
 * in its four lengths alone. So each step is one short loop over the records.
 */
final class AlikeExamples {
  /** So many records stay in the processor's first cache. */
  static final int ROWS = 128;

  /** A 1 for each of the three lengths in the last word of a head. */
  private static final long LAST_LENGTHS = 1L << 24 | 1L << 40 | 1L << 56;

  private final FeatureNames names;

  /** By record, where its next entry starts. */
  private int[] entries = new int[ROWS];

  /** By record, where that entry ends. */
  private int[] nexts = new int[ROWS];

  private final int[] ends = new int[ROWS];
  private int count;

  AlikeExamples(FeatureNames names) {
    this.names = names;
  }

  /**
   * Begins with a run's rows from one up to another, and returns the first that is no single list
   * of entries, or that end.
   */
  int begin(PlainRun run, int from, int to) {
    byte[] bytes = run.rows.bytes;
    int row = from;
    for (; row < to; row++) {
      int start = run.rows.starts[row] + TfRecord.HEADER;
      int end = run.rows.ends[row] - TfRecord.FOOTER;
      if (bytes[start] != Wire.FIELD_1 || FeatureEntry.fieldEnd(bytes, start) != end) {
        break;
      }
      entries[row - from] = FeatureEntry.contentOf(bytes, start);
      ends[row - from] = end;
    }
    count = row - from;
    return row;
  }

  /** Whether no record has an entry left. */
  boolean isAtEnd() {
    return Arrays.equals(entries, 0, count, ends, 0, count);
  }

  /** Returns where a record's next entry starts. */
  int entry(int record) {
    return entries[record];
  }

  /**
   * Moves all records past the feature at a place, and gives its values to the run's rows from one
   * on. It moves none if they are not alike there.
   */
  boolean readFeature(PlainRun run, int from, int place) {
    byte[] bytes = run.rows.bytes;
    int head = count < 2 ? FeatureEntry.OTHER : FeatureEntry.shortHead(bytes, entries[0], ends[0]);
    if (head == FeatureEntry.OTHER || entries[count - 1] + head > bytes.length) {
      return false;
    }
    // Three words cover the head of a name of up to 14 bytes. A longer one takes more turns.
    int middle = 0;
    do {
      middle += Long.BYTES;
      if (!haveHead(bytes, head, Math.min(middle, head - Long.BYTES))) {
        return false;
      }
    } while (middle + 2 * Long.BYTES < head);

    int kind = FeatureEntry.kind(bytes, entries[0] + head);
    if (kind != Wire.FIELD_1 && !areLists(bytes, head, kind)) {
      return false;
    }
    int column =
        names.first(bytes, entries[0] + FeatureEntry.NAME, head - FeatureEntry.HEAD, place);
    for (; column >= 0; column = names.next(column)) {
      if (kind == Wire.FIELD_1) {
        takeTexts(head, run.texts[column], run.integers[column], from);
      } else if (kind == Wire.FIELD_2
          || !takeIntegers(bytes, head, run.texts[column], run.integers[column], from)) {
        return false;
      }
    }
    if (column != FeatureNames.UNWANTED) {
      return false;
    }
    int[] spare = entries;
    entries = nexts;
    nexts = spare;
    return true;
  }

  /**
   * Finds where the entries end. It returns whether each lies in its record and has a value, and
   * whether all heads agree, once their lengths are taken off, in the first word, the last word and
   * the one at an offset.
   */
  private boolean haveHead(byte[] bytes, int head, int middle) {
    int last = head - Long.BYTES;
    long inFirst = lengthsAt(0, head);
    long inMiddle = lengthsAt(middle, head);
    long inLast = lengthsAt(last, head);
    int length = bytes[entries[0] + 1];
    long firstWord = (long) Bytes.LONG.get(bytes, entries[0]) - length * inFirst;
    long middleWord = (long) Bytes.LONG.get(bytes, entries[0] + middle) - length * inMiddle;
    long lastWord = (long) Bytes.LONG.get(bytes, entries[0] + last) - length * inLast;
    long differences = 0;
    int signs = 0;
    for (int record = 0; record < count; record++) {
      int entry = entries[record];
      long word = (long) Bytes.LONG.get(bytes, entry);
      length = (byte) (word >>> Byte.SIZE);
      nexts[record] = entry + 2 + length;
      signs |= (length + 1 - head) | (ends[record] - (entry + 2 + length));
      differences |=
          (firstWord ^ (word - length * inFirst))
              | (middleWord ^ ((long) Bytes.LONG.get(bytes, entry + middle) - length * inMiddle))
              | (lastWord ^ ((long) Bytes.LONG.get(bytes, entry + last) - length * inLast));
    }
    return signs >= 0 && differences == 0;
  }

  /** Returns a 1 for each length in the word at an offset of a head. */
  private static long lengthsAt(int offset, int head) {
    int beforeLast = head - Long.BYTES - offset;
    return (offset == 0 ? 1 << Byte.SIZE : 0)
        | (beforeLast < Long.BYTES ? LAST_LENGTHS << (Byte.SIZE * beforeLast) : 0);
  }

  private boolean areLists(byte[] bytes, int head, int kind) {
    if (kind == Wire.FIELD_3 && areShortLists(bytes, head)) {
      return true;
    }

    for (int record = 0; record < count; record++) {
      if (!FeatureEntry.isList(bytes, entries[record] + head, nexts[record], kind)) {
        return false;
      }
    }
    return true;
  }

  /** Lists of integers that cannot hold too long a number need only end with a whole one. */
  private boolean areShortLists(byte[] bytes, int head) {
    int longest = head + Bytes.MAX_VARINT;
    if (nexts[0] - entries[0] > longest) {
      return false;
    }
    int signs = 0;
    for (int record = 0; record < count; record++) {
      signs |= bytes[nexts[record] - 1] | (entries[record] + longest - nexts[record]);
    }
    return signs >= 0;
  }

  private void takeTexts(int head, Spans texts, long[] integers, int from) {
    for (int record = 0; record < count; record++) {
      texts.starts[from + record] = entries[record] + head;
    }
    System.arraycopy(nexts, 0, texts.ends, from, count);
    Arrays.fill(integers, from, from + count, Rows.NO_INTEGER);
  }

  private boolean takeIntegers(byte[] bytes, int head, Spans texts, long[] integers, int from) {
    System.arraycopy(texts.starts, from, texts.ends, from, count);
    for (int record = 0; record < count; record++) {
      integers[from + record] = FeatureEntry.integer(bytes, entries[record] + head, nexts[record]);
      if (integers[from + record] == Rows.NO_INTEGER) {
        return false;
      }
    }
    return true;
  }
}
