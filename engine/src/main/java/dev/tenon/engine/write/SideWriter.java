package dev.tenon.engine.write;

import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowSource;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.rows.Composer;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.storage.bytes.Bytes;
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
