package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;

/**
 * The short way through a record as TensorFlow writes it: one list of entries, each a short ASCII
 * name and a well-formed value under 16 KiB. Any other record is left to TensorFlow's parser.
 */
final class UsualExample {
  private static final int PAST_ANY_END = Integer.MAX_VALUE;

  private final FeatureNames names;
  private final AlikeExamples alike;

  UsualExample(byte[][] wanted) {
    names = new FeatureNames(wanted);
    alike = new AlikeExamples(names);
  }

  /**
   * Gives up to {@link AlikeExamples#ROWS} of a run's frames their wanted values. It returns the
   * first that is not of this form or whose wanted values are not single, or else their end.
   */
  int read(PlainRun run, int from, int to) {
    int end = alike.begin(run, from, to);
    for (int column = 0; column < run.texts.length; column++) {
      clear(run.texts[column], run.integers[column], from, end);
    }
    int place = 0;
    while (alike.readFeature(run, from, place)) {
      place++;
    }
    int row = alike.isAtEnd() ? end : from;
    while (row < end && readRest(run, row, alike.entry(row - from), place)) {
      row++;
    }
    return row;
  }

  private static void clear(Spans texts, long[] integers, int from, int to) {
    for (int row = from; row < to; row++) {
      texts.starts[row] = 0;
      texts.ends[row] = 0;
      integers[row] = Rows.NO_INTEGER;
    }
  }

  /** Reads a row's entries from one on, which has a place among its features. */
  private boolean readRest(PlainRun run, int row, int from, int firstPlace) {
    byte[] bytes = run.rows.bytes;
    int end = run.rows.ends[row] - TfRecord.FOOTER;
    int at = from;
    for (int place = firstPlace; at < end; place++) {
      int head = FeatureEntry.shortHead(bytes, at, end);
      at =
          head == FeatureEntry.OTHER
              ? skipEntry(bytes, at, end, place)
              : readShortEntry(run, row, at, head, place);
    }
    return at == end;
  }

  /** Returns the end of an entry that is well formed, and is single or not wanted. */
  private int readShortEntry(PlainRun run, int row, int at, int head, int place) {
    byte[] bytes = run.rows.bytes;
    int next = at + 2 + bytes[at + 1];
    int kind = FeatureEntry.kind(bytes, at + head);
    if (!FeatureEntry.isList(bytes, at + head, next, kind)) {
      return PAST_ANY_END;
    }
    int column = names.first(bytes, at + FeatureEntry.NAME, head - FeatureEntry.HEAD, place);
    for (; column >= 0; column = names.next(column)) {
      long integer =
          kind == Wire.FIELD_3 ? FeatureEntry.integer(bytes, at + head, next) : Rows.NO_INTEGER;
      if (kind != Wire.FIELD_1 && integer == Rows.NO_INTEGER) {
        return PAST_ANY_END;
      }
      run.integers[column][row] = integer;
      run.texts[column].starts[row] = at + head;
      run.texts[column].ends[row] = kind == Wire.FIELD_1 ? next : at + head;
    }
    return column == FeatureNames.UNWANTED ? next : PAST_ANY_END;
  }

  /** Returns the end of an entry that is well formed and not wanted. */
  private int skipEntry(byte[] bytes, int at, int end, int place) {
    int next = FeatureEntry.fieldEnd(bytes, at);
    int name = FeatureEntry.contentOf(bytes, at) + 2;
    if (bytes[at] != Wire.FIELD_1 || next > end || name > next || bytes[name - 2] != Wire.FIELD_1) {
      return PAST_ANY_END;
    }
    int length = bytes[name - 1];
    int value = name + length;
    return length >= 0
            && value < next
            && bytes[value] == Wire.FIELD_2
            && FeatureEntry.fieldEnd(bytes, value) == next
            && FeatureEntry.isFeature(bytes, FeatureEntry.contentOf(bytes, value), next)
            && names.first(bytes, name, length, place) == FeatureNames.UNWANTED
        ? next
        : PAST_ANY_END;
  }
}
