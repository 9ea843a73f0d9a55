package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.plan.Input;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Scans a follower that is to be held in memory, and stages one file of batches. Its first part has
 * the keys. The second has, for the rows that have a key, the stamp and then the columns. For a row
 * format those are a place and an extent as in {@link RowKeys}, and last the bytes of any rows that
 * cannot be fetched from where they lie.
 */
public record FollowerScanner(
    Storage storage, Input input, Shape shape, Supplier<@Nullable Survey> surveys, int batchRows)
    implements Scan {

  @Override
  public Scanner.Result scan(Scanner.Work work, Scratch.Staging staging, Progress progress)
      throws IOException {
    return Scanner.inPasses(
        storage,
        work,
        new KeyReader(input).reading(shape),
        () -> new Pass(work, staging.newFile(), progress));
  }

  private final class Pass implements Scanner.Pass {
    private final Scanner.Work work;
    private final Path file;
    private final Progress progress;
    private final BatchFileWriter out;
    private final BatchReader reader = new BatchReader(input, shape, surveys.get(), batchRows);
    private final CRC32C crc = new CRC32C();
    private long count;

    Pass(Scanner.Work work, Path file, Progress progress) throws IOException {
      this.work = work;
      this.file = file;
      this.progress = progress;
      out = new BatchFileWriter(storage.create(file), 2, 256 << 10);
    }

    @Override
    public void read(Rows rows, int at) throws IOException {
      InputFile read = work.ranges().get(at).file();
      boolean inPlace =
          read.size() >= Scanner.LEAST_MAPPED_BYTES && !storage.isRemote(read.toPath());
      reader.read(
          rows,
          new BatchReader.Piece(work.first() + at, 0),
          BatchReader.Carry.VIEWS,
          batch -> {
            Vector keys = batch.key();
            Batch values =
                Batch.of(Vector.of(batch.stamps))
                    .beside(
                        batch.views == null
                            ? batch.rows
                            : places(batch, batch.views, work.first() + at, inPlace));
            out.add(0, Batch.of(keys));
            out.add(
                1,
                keys.hasNulls()
                    ? values.pick(KeyVectors.present(requireNonNull(keys.picks)))
                    : values);
            count += batch.size;
            progress.at((double) at / work.ranges().size(), count);
          });
    }

    private Batch places(ReadBatch batch, ReadBatch.Views views, int piece, boolean inPlace) {
      long[] places = new long[batch.size];
      long[] extents = new long[batch.size];
      Spans rows = views.rows;
      long[] offsets = views.offsets;
      long first = FilePlace.of(RowStore.original(piece), 0);
      long signs = inPlace ? 0 : -1;
      for (int row = 0; inPlace && row < batch.size; row++) {
        int length = rows.ends[row] - rows.starts[row];
        places[row] = first | offsets[row];
        extents[row] = RowExtent.of(rows.bytes, rows.starts[row], length, crc);
        signs |= offsets[row];
      }
      Batch found = Batch.of(Vector.of(places), Vector.of(extents));
      if (signs >= 0) {
        return found;
      }
      TextsBuilder held = new TextsBuilder();
      Slice view = new Slice();
      for (int row = 0; row < batch.size; row++) {
        if (inPlace && offsets[row] >= 0) {
          held.addNull();
        } else {
          held.add(rows.view(row, view));
        }
      }
      return found.beside(Batch.of(held.finish()));
    }

    @Override
    public Scanner.Result finish(RangeReader.Trace trace) {
      return new Scanner.Result(trace, reader.summary(), file, List.of());
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
