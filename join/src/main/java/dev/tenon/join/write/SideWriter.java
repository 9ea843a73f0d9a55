package dev.tenon.join.write;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowSource;
import dev.tenon.records.block.DataFile;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.RowFormat;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one side's rows into blocks of their own. */
public final class SideWriter {
  final Composer composer;
  private final DataFile.Form form;
  private final RowSource rows;
  private final boolean verbatim;
  private final byte[] rowEnd;
  private final Bytes row = new Bytes();

  /** The mark is that column's name, or null for none. */
  public SideWriter(
      JoinPlan plan, Layout layout, Side side, RowSource rows, @Nullable String mark) {
    RowFormat format = layout.outFormat(plan, side);
    Projection projection = layout.projection(plan, side, mark);
    this.rows = rows;
    composer = new Composer(format, projection, null, mark, plan.weight());
    form = layout.form(plan, side, mark);
    verbatim =
        mark == null
            && plan.weight() == null
            && projection.keepsAll()
            && !projection.converts(format);
    rowEnd = format.rowEnd();
  }

  public DataFile.Form form() {
    return form;
  }

  public void write(KeyRow key, boolean pair, Bytes out) throws IOException {
    if (verbatim) {
      rows.copy(key, out);
      if (rowEnd.length > 0) {
        out.put(rowEnd);
      }
    } else {
      composer.write(rows.view(key, row), null, pair, out);
    }
  }
}
