package dev.tenon.join.write;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowStore;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.RowFormat;
import java.io.IOException;

/** Writes one side's rows into blocks of their own. */
public final class SideWriter {
  final Composer composer;

  private final RowStore rows;
  private final boolean verbatim;
  private final byte[] rowEnd;
  private final Bytes row = new Bytes();

  public SideWriter(JoinPlan plan, Layout layout, Side side, RowStore rows, boolean marked) {
    RowFormat format = layout.outFormat(plan, side);
    this.rows = rows;
    composer = new Composer(format, layout.projection(plan, side, marked), null, marked);
    verbatim = !marked && format.equals(layout.format(side));
    rowEnd = format.rowEnd();
  }

  public Slice header() {
    return composer.header();
  }

  public void write(KeyRow key, boolean pair, Bytes out) throws IOException {
    if (verbatim) {
      rows.copy(key, out);
      if (rowEnd.length > 0) {
        out.put(rowEnd);
      }
    } else {
      rows.copy(key, row.clear());
      composer.write(row, null, pair, out);
    }
  }
}
