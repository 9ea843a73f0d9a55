package dev.tenon.engine.scan;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Slice;
import java.util.List;

/** Some rows in a reader's window, by their numbers there. */
final class ViewedRows extends InputRows {
  private final Spans rows;
  private final Slice view = new Slice();

  ViewedRows(Spans rows, int[] numbers) {
    super(numbers);
    this.rows = rows;
  }

  @Override
  public int endAt(int from) {
    int to = from;
    for (long bytes = 0; to < present.length && bytes < Batch.BYTES; to++) {
      bytes += rows.ends[present[to]] - rows.starts[present[to]];
    }
    return to;
  }

  @Override
  public Slice row(int record) {
    return rows.view(present[record], view);
  }

  @Override
  public Batch columns(List<Column> types, int from, int to) {
    throw new IllegalStateException("A file of columns has no window.");
  }
}
