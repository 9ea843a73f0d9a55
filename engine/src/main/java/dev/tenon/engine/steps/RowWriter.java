package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.scan.Projector;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.parquet.RowPacker;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Weigher;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Writes leader rows beside what the steps have added. */
public final class RowWriter {
  private final BlockWriter blocks;
  private final LongFunction<String> where;
  private final Projector own;
  private final @Nullable Weigher weigher;
  private final boolean columnar;
  private final RowFormat.Part converted;
  private final RowFormat.RecordBuilder record;
  private final Bytes packed = new Bytes();

  /** The function names a leader row by its origin. */
  public RowWriter(BuildLayout layout, BlockWriter blocks, LongFunction<String> where) {
    this.blocks = blocks;
    this.where = where;
    own = new Projector(layout.taken(0));
    weigher = layout.weighs() ? layout.weigher() : null;
    RowFormat target = Formats.of(layout.plan.recipe().format());
    columnar = target.isColumnar();
    converted =
        Projection.of(
                BuildLayout.PACKED,
                new Shape(Format.PARQUET, layout.columns()),
                Reading.of(InputSpec.USUAL, List.of()))
            .to(target);
    record = target.recordBuilder();
  }

  /** The rates, where rows are sampled, say which share of its kind each row has been kept at. */
  void write(ReadBatch leader, Batch added, @Nullable IntToDoubleFunction rates)
      throws IOException {
    Batch all = own.apply(leader.rows).beside(added);
    if (weigher != null && rates != null) {
      long[] weights = new long[all.size];
      for (int row = 0; row < all.size; row++) {
        double earlier = weigher.isIdle() ? 1 : weigher.of(own.row(leader.rows, row));
        weights[row] = Double.doubleToRawLongBits(earlier / rates.applyAsDouble(row));
      }
      all = all.beside(Batch.of(Vector.of(weights)));
    }
    if (columnar) {
      int large = all.firstRowOver(Rows.MAX_ROW_BYTES);
      if (large >= 0) {
        refuseIfTooLarge(leader.origins[large], all.bytes(large, large + 1));
      }
      blocks.write(all, leader.indices, leader.stamps);
      return;
    }
    for (int row = 0; row < all.size; row++) {
      RowPacker.pack(all, row, packed.clear());
      blocks.beginRow();
      Bytes out = blocks.buffer(0);
      int start = out.length;
      converted.append(packed, record.begin(out));
      record.end(out);
      refuseIfTooLarge(leader.origins[row], out.length - start);
      blocks.endRow(packed, leader.indices[row], leader.stamps[row], true);
    }
  }

  private void refuseIfTooLarge(long origin, long bytes) {
    if (bytes > Rows.MAX_ROW_BYTES) {
      throw badInput(
          "%s would have %,d bytes with its additions, and Tenon reads no row over 32 MiB; leave a"
              + " column out.",
          where.apply(origin), bytes);
    }
  }
}
