package dev.tenon.formats.rows;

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

  public Slice view(int number, Slice view) {
    view.set(bytes, starts[number], ends[number] - starts[number]);
    return view;
  }
}
