package dev.tenon.engine.scan;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Spans;
import java.util.List;

/** Some rows in a reader's window, by their numbers there. */
final class ViewedRows extends InputRows {
  private final Spans rows;

  ViewedRows(Spans rows, int[] numbers) {
    super(numbers);
    this.rows = rows;
  }

  @Override
  public int endAt(int from, int bytes) {
    int to = from;
    for (long sum = 0; to < present.length && sum < bytes; to++) {
      sum += rows.ends[present[to]] - rows.starts[present[to]];
    }
    return to;
  }

  @Override
  public Spans spans(int from, int to) {
    Spans picked = new Spans(to - from);
    picked.bytes = rows.bytes;
    for (int record = from; record < to; record++) {
      picked.starts[record - from] = rows.starts[present[record]];
      picked.ends[record - from] = rows.ends[present[record]];
    }
    return picked;
  }

  @Override
  public Batch columns(List<Column> types, int from, int to) {
    throw new IllegalStateException("A file of columns has no window.");
  }
}
