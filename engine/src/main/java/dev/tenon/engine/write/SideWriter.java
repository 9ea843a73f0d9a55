package dev.tenon.engine.write;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.convert.Composer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one side's rows, which are named by their places in a store, into files of their own. */
public final class SideWriter {
  private final Composer composer;
  private final DataFile.Form form;
  private final RowStore store;

  // These rows wait, so that they can be fetched together.
  private final long[] places = new long[Pairs.USUAL_SIZE];
  private final long[] extents = new long[Pairs.USUAL_SIZE];
  private final int[] partners = new int[Pairs.USUAL_SIZE];
  private int size;

  /** Where the rows go. */
  public interface Target {
    /** Takes some records, which hold until it returns. */
    void take(Composed records) throws IOException;
  }

  /** The mark is that column's name, or null for none. */
  public SideWriter(
      JoinPlan plan, Layout layout, Side side, @Nullable String mark, RowStore store) {
    this.store = store;
    composer = layout.composer(plan, side, mark);
    form = layout.form(plan, side, mark);
  }

  public DataFile.Form form() {
    return form;
  }

  /** Takes a cursor's current row. It may be written only by {@link #flush}. */
  public void add(KeyCursor row, boolean pair, Target target) throws IOException {
    places[size] = row.place();
    extents[size] = row.rows().extents[row.row()];
    partners[size++] = pair ? 0 : -1;
    if (size == places.length) {
      flush(target);
    }
  }

  public void flush(Target target) throws IOException {
    Composer.Given rows =
        new Composer.Given(
            new StoredRows(new int[size], places, extents, StoredRows.NONE_HELD, store),
            null,
            partners,
            record -> "A row");
    for (int from = 0, to; from < size; from = to) {
      to = composer.endAt(rows, from);
      target.take(composer.compose(rows, from, to));
    }
    size = 0;
  }
}
