package dev.tenon.join.build;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.input.Formats;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Weigher;
import dev.tenon.records.storage.InputFile;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one range of the leader, as it is read again, beside their answers. */
public final class RowWriter {
  private final LeaderRows scanned;
  private final BlockWriter blocks;
  private final Progress progress;
  private final int steps;
  private final KeyReader reader;
  private final RowFormat.Part own;
  private final @Nullable Weigher weigher;
  private final double rate;
  private final RowFormat.ValueWriter weights =
      BuildLayout.PACKED.valueWriter(List.of(Weigher.column("")));
  private final RowFormat.Part converted;
  private final RowFormat.RecordBuilder record;
  private final Bytes packed = new Bytes();
  private boolean more;
  private long read;

  public RowWriter(BuildLayout layout, LeaderRows scanned, BlockWriter blocks, Progress progress)
      throws IOException {
    this.scanned = scanned;
    this.blocks = blocks;
    this.progress = progress;
    BuildPlan.Recipe recipe = layout.plan.recipe();
    steps = recipe.steps().size();
    reader = new KeyReader(layout.plan.input(0, layout.wiring));
    own = layout.taken(0).to(BuildLayout.PACKED);
    weigher = layout.weighs() ? layout.weigher() : null;
    rate = recipe.negatives() == null ? 1 : recipe.negatives().rate();
    RowFormat target = Formats.of(recipe.format());
    converted =
        Projection.of(
                BuildLayout.PACKED,
                new Shape(Format.PARQUET, layout.columns()),
                Reading.of(InputSpec.USUAL, List.of()))
            .to(target);
    record = target.recordBuilder();
    more = scanned.nextWritten();
  }

  /** Whether any row of this piece of the input is to be written. */
  public boolean needs(int piece) {
    return more && KeyRow.file(scanned.row.origin) == piece;
  }

  /** The scan numbered the rows that much lower. */
  public void write(Rows rows, InputFile file, int piece, long rowsBefore) throws IOException {
    while (needs(piece)) {
      if (!rows.next()) {
        throw file.changed();
      }
      if (rows.number() - rowsBefore == KeyRow.within(scanned.row.origin)) {
        // The scan may not have read the other columns.
        String flaw = rows.flaw() != null ? rows.flaw() : reader.read(rows);
        if (flaw != null) {
          throw badInput("%s %s; mend it.", rows.where(), flaw);
        }
        Slice key = reader.row.key;
        if (!scanned.row.key.sameAs(key.array, key.offset, key.length)
            || reader.row.micros != scanned.row.micros) {
          throw file.changed();
        }
        write(rows);
        more = scanned.nextWritten();
      }
      if (++read % Progress.EVERY == 0) {
        progress.at(0, read);
      }
    }
    progress.at(0, read);
  }

  private void write(Rows rows) throws IOException {
    own.append(rows.row(), packed.clear());
    for (int step = 0; step < steps; step++) {
      packed.put(scanned.answer(step));
    }
    if (weigher != null) {
      weights.append(List.of(weigher.of(rows.row()) / (scanned.isMarked() ? 1 : rate)), packed);
    }
    blocks.beginRow();
    Bytes out = blocks.buffer(0);
    int start = out.length;
    converted.append(packed, record.begin(out));
    record.end(out);
    if (out.length - start > Rows.MAX_ROW_BYTES) {
      throw badInput(
          "%s would have %,d bytes with its additions, and Tenon reads no row over 32 MiB; leave a"
              + " column out.",
          rows.where(), out.length - start);
    }
    blocks.endRow(scanned.row.key, scanned.row.index, scanned.row.stamp, true);
  }
}
