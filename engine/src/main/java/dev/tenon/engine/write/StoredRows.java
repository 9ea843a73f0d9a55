package dev.tenon.engine.write;

import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.convert.RowCopies;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;

/**
 * Rows that are fetched by their places. One with a negative place is the held text of that
 * number's complement.
 */
final class StoredRows extends InputRows {
  static final Texts NONE_HELD = new Texts(new byte[0], new int[1], 0);

  private final long[] places;
  private final long[] extents;
  private final Texts held;
  private final RowStore store;
  private final Bytes room = new Bytes(1024);
  private final Slice view = new Slice();
  private int fetchedTo;

  /** A record with no row has the extent 0. */
  StoredRows(int[] present, long[] places, long[] extents, Texts held, RowStore store) {
    super(present);
    this.places = places;
    this.extents = extents;
    this.held = held;
    this.store = store;
  }

  @Override
  public int endAt(int from) {
    int to = from;
    for (long bytes = 0; to < present.length && bytes < Batch.BYTES; to++) {
      bytes += RowExtent.length(extents[to]);
    }
    return to;
  }

  @Override
  public Slice row(int record) throws IOException {
    if (places[record] < 0) {
      return held.view((int) ~places[record], view);
    }
    if (record >= fetchedTo) {
      fetchedTo = Math.min(present.length, record + RowStore.TOGETHER);
      store.prefetch(places, extents, record, fetchedTo);
    }
    return store.row(places[record], extents[record], room);
  }

  @Override
  public Batch columns(List<Column> types, int from, int to) throws IOException {
    ColumnsBuilder rows = new ColumnsBuilder(types);
    int[] picks = new int[to - from];
    int count = 0;
    for (int record = from; record < to; record++) {
      picks[record - from] = present[record] < 0 ? Vector.NULL : count++;
      if (present[record] >= 0) {
        Slice copy = row(record);
        RowCopies.read(copy.array, copy.offset, rows);
      }
    }
    return count == picks.length ? rows.finish() : rows.finish().pick(picks);
  }
}
