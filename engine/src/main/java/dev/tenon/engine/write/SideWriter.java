package dev.tenon.engine.write;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.rows.Composer;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one side's rows into blocks of their own. */
public final class SideWriter {
  final Composer composer;
  private final DataFile.Form form;

  private final boolean verbatim;
  private final byte[] rowEnd;

  /** The mark is that column's name, or null for none. */
  public SideWriter(JoinPlan plan, Layout layout, Side side, @Nullable String mark) {
    RowFormat format = layout.outFormat(plan, side);
    Projection projection = layout.projection(plan, side, mark);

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

  public void write(Slice row, boolean pair, Bytes out) throws IOException {
    if (verbatim) {
      out.put(row);
      if (rowEnd.length > 0) {
        out.put(rowEnd);
      }
    } else {
      composer.write(row, null, pair, out);
    }
  }
}
