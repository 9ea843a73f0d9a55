package dev.tenon.formats.rows;

import dev.tenon.formats.batch.Texts;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;

/** Stretches of one array, which belongs to a reader. They hold until that reader moves on. */
public final class Spans {
  public byte[] bytes = {};
  public final int[] starts;
  public final int[] ends;

  public Spans(int capacity) {
    starts = new int[capacity];
    ends = new int[capacity];
  }

  /** Returns a copy of the first so many. */
  public Texts copy(int count) {
    int[] places = new int[count + 1];
    for (int at = 0; at < count; at++) {
      places[at + 1] = places[at] + Texts.HEAD + ends[at] - starts[at];
    }
    Bytes all = new Bytes(places[count] + 2 * Long.BYTES);
    for (int at = 0; at < count; at++) {
      Bytes.INT.set(all.array, places[at], ends[at] - starts[at]);
      all.length = places[at] + Texts.HEAD;
      all.putShort(bytes, starts[at], ends[at] - starts[at]);
    }
    return new Texts(all.array, places, count);
  }

  public Slice view(int number, Slice view) {
    view.set(bytes, starts[number], ends[number] - starts[number]);
    return view;
  }
}
