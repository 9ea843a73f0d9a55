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
import dev.tenon.formats.rows.Spans;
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

  /** A record with no row has the extent 0. */
  StoredRows(int[] present, long[] places, long[] extents, Texts held, RowStore store) {
    super(present);
    this.places = places;
    this.extents = extents;
    this.held = held;
    this.store = store;
  }

  @Override
  public int endAt(int from, int bytes) {
    int to = from;
    for (long sum = 0; to < present.length && sum < bytes; to++) {
      sum += RowExtent.length(extents[to]);
    }
    return to;
  }

  @Override
  public Spans spans(int from, int to) throws IOException {
    Spans rows = store.fetch(places, extents, from, to);
    for (int record = from; held.size > 0 && record < to; record++) {
      if (places[record] < 0) {
        System.arraycopy(
            held.bytes,
            held.starts[(int) ~places[record]] + Texts.HEAD,
            rows.bytes,
            rows.starts[record - from],
            RowExtent.length(extents[record]));
      }
    }
    return rows;
  }

  @Override
  public Batch columns(List<Column> types, int from, int to) throws IOException {
    ColumnsBuilder rows = new ColumnsBuilder(types);
    int[] picks = new int[to - from];
    int count = 0;
    Spans copies = spans(from, to);
    for (int record = from; record < to; record++) {
      picks[record - from] = present[record] < 0 ? Vector.NULL : count++;
      if (present[record] >= 0) {
        RowCopies.read(copies.bytes, copies.starts[record - from], rows);
      }
    }
    return count == picks.length ? rows.finish() : rows.finish().pick(picks);
  }
}
