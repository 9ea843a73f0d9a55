package dev.tenon.engine.scan;

import dev.tenon.api.join.Format;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.parquet.RowPacker;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link Projection} to the {@link ReadBatch#rows rows} of batches. One thread uses one
 * instance.
 */
public final class Projector {
  private final Projection projection;
  private final RowFormat.@Nullable Part part;
  private final Bytes room = new Bytes();
  private final Slice view = new Slice();

  public Projector(Projection projection) {
    this.projection = projection;
    RowFormat typed = Formats.of(Format.PARQUET);
    part = projection.converts(typed) ? projection.to(typed) : null;
  }

  /** Returns a row's bytes, as {@link Rows#row} would. They hold until the next call. */
  public Slice row(Batch rows, int row) {
    if (projection.format().isColumnar()) {
      RowPacker.pack(rows, row, room.clear());
      return room;
    }
    return ((Texts) rows.column(0).store).view(rows.column(0).entry(row), view);
  }

  public Batch apply(Batch rows) throws IOException {
    if (part == null) {
      return new Batch(
          projection.picks().stream().map(pick -> rows.column(pick.column())).toList(), rows.size);
    }
    RowPacker typed = new RowPacker(projection.columns());
    Bytes packed = new Bytes();
    for (int row = 0; row < rows.size; row++) {
      part.append(row(rows, row), packed.clear());
      typed.add(packed.array, 0);
    }
    return typed.finish();
  }
}
