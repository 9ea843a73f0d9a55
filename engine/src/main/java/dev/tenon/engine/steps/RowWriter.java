package dev.tenon.engine.steps;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.MetaRows;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.convert.Projector;
import dev.tenon.formats.convert.Weigher;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Writes leader rows beside what the steps have added. */
public final class RowWriter {
  private final BlockWriter blocks;
  private final LongFunction<String> where;
  private final Projector own;
  private final Weigher weigher;
  private final Composer composer;
  private final boolean columnar;

  /** The function names a leader row by its origin. */
  public RowWriter(BuildLayout layout, BlockWriter blocks, LongFunction<String> where) {
    this.blocks = blocks;
    this.where = where;
    own = new Projector(layout.taken(0));
    weigher = layout.weigher();
    Projection all =
        Projection.of(
            BuildLayout.TYPED,
            new Shape(Format.PARQUET, layout.columns()),
            Reading.of(InputSpec.USUAL, List.of()));
    RowFormat format = Formats.of(layout.plan.recipe().format());
    columnar = format.isColumnar();
    composer = new Composer(format, all, null, null, null);
  }

  /** The rates, where rows are sampled, say which share of its kind each row has been kept at. */
  void write(ReadBatch leader, Batch added, @Nullable IntToDoubleFunction rates)
      throws IOException {
    Batch all = own.apply(leader.rows).beside(added);
    if (rates != null) {
      long[] weights = new long[all.size];
      for (int row = 0; row < all.size; row++) {
        weights[row] = Double.doubleToRawLongBits(weigher.of(own, row) / rates.applyAsDouble(row));
      }
      all = all.beside(Batch.of(Vector.of(weights)));
    }
    InputRows rows = InputRows.of(all);
    Composer.Given given =
        new Composer.Given(rows, null, rows.present, row -> where.apply(leader.origins[row]));
    for (int from = 0, to; from < all.size; from = to) {
      to = columnar ? all.size : composer.endAt(given, from);
      blocks.write(
          new MetaRows(
              Arrays.copyOfRange(leader.indices, from, to),
              Arrays.copyOfRange(leader.stamps, from, to)),
          composer.compose(given, from, to));
    }
  }
}
