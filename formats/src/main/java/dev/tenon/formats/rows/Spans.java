package dev.tenon.formats.rows;

import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.apache.commons.io.function.IOFunction;

/** Stretches of one array, which belongs to their maker. They hold until that maker moves on. */
public final class Spans {
  /** Up to so many bytes are copied as two words, which is faster than a call. */
  private static final int SHORT = 2 * Long.BYTES;

  public byte[] bytes = {};
  public final int[] starts;
  public final int[] ends;

  public Spans(int capacity) {
    starts = new int[capacity];
    ends = new int[capacity];
  }

  /** Returns the texts of the rows from one up to another, where a null is empty. */
  public static Spans of(Vector texts, int from, int to) {
    Spans spans = new Spans(to - from);
    Texts store = (Texts) texts.store;
    spans.bytes = store.bytes;
    for (int row = from; row < to; row++) {
      int entry = texts.entry(row);
      if (entry >= 0) {
        spans.starts[row - from] = store.starts[entry] + Texts.HEAD;
        spans.ends[row - from] = store.starts[entry + 1];
      }
    }
    return spans;
  }

  /** Returns so many, which a function makes one after another. Each is copied. */
  public static Spans gather(int count, IOFunction<Integer, Slice> each) throws IOException {
    Spans spans = new Spans(count);
    Bytes all = new Bytes();
    for (int at = 0; at < count; at++) {
      spans.starts[at] = all.length;
      spans.ends[at] = all.put(each.apply(at)).length;
    }
    all.reserve(Long.BYTES);
    spans.bytes = all.array;
    return spans;
  }

  /** Returns the bytes that those from one up to another have together. */
  public long length(int from, int to) {
    long sum = 0;
    for (int at = from; at < to; at++) {
      sum += ends[at] - starts[at];
    }
    return sum;
  }

  /** Returns the end of those from one on whose length first reaches a limit, up to another. */
  public int endAt(int from, int most, long limit) {
    if (length(from, most) < limit) {
      return most;
    }
    int to = from;
    for (long sum = 0; sum < limit; to++) {
      sum += ends[to] - starts[to];
    }
    return to;
  }

  /** Returns a copy of the first so many. */
  public Texts copy(int count) {
    int[] places = new int[count + 1];
    for (int at = 0; at < count; at++) {
      places[at + 1] = places[at] + Texts.HEAD + ends[at] - starts[at];
    }
    byte[] all = new byte[places[count] + SHORT];
    for (int at = 0; at < count; at++) {
      int from = starts[at];
      int length = ends[at] - from;
      int to = places[at] + Texts.HEAD;
      Bytes.INT.set(all, places[at], length);
      if (length > SHORT || from > bytes.length - SHORT) {
        System.arraycopy(bytes, from, all, to, length);
      } else {
        Bytes.LONG.set(all, to, (long) Bytes.LONG.get(bytes, from));
        Bytes.LONG.set(all, to + Long.BYTES, (long) Bytes.LONG.get(bytes, from + Long.BYTES));
      }
    }
    return new Texts(all, places, count);
  }

  public Slice view(int number, Slice view) {
    view.set(bytes, starts[number], ends[number] - starts[number]);
    return view;
  }
}
