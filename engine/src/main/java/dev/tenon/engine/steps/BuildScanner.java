package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.Scan;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.formats.convert.Projector;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of a build's input once, and stages one file of batches. A step's has its rows by
 * partition. The leader's has the keys for its first labels by partition, and last a checksum.
 *
 * @param filters of those labels' keys, by step
 */
public record BuildScanner(
    Storage storage,
    BuildLayout layout,
    int input,
    Spreading spreading,
    Map<Integer, KeyFilter> filters,
    int batchRows,
    long memory)
    implements Scan {
  /** The buffers of one file. More would only fall out of the processor's caches. */
  public static final long MOST_BUFFERS = 8 << 20;

  @Override
  public Scanner.Result scan(Scanner.Work work, Scratch.Staging staging, Progress progress)
      throws IOException {
    boolean keysOnly = input == 0 && layout.survey(0) == null;
    Reading reading = layout.reading(input).with(keysOnly ? Reading.Use.VALUES : Reading.Use.BYTES);
    return Scanner.inPasses(
        storage, work.ranges(), work.start(), reading, () -> new Pass(work, staging, progress));
  }

  private final class Pass implements Scanner.Pass<Scanner.Result> {
    private final Scanner.Work work;
    private final Progress progress;
    private final Path file;
    private final BatchFileWriter out;
    private final BatchReader reader =
        new BatchReader(
            layout.plan.input(input, layout.wiring),
            layout.shapes().get(input),
            layout.survey(input),
            batchRows);
    private final List<Integer> labels = Spreading.scanned(layout);
    private final LeaderKeys keys = new LeaderKeys(layout);

    /** The columns of a row format are not known before all of its rows are surveyed. */
    private final @Nullable Projector taken =
        input > 0 && layout.isColumnar(input) ? new Projector(layout.taken(input)) : null;

    private long checksum;
    private long count;

    Pass(Scanner.Work work, Scratch.Staging staging, Progress progress) throws IOException {
      this.work = work;
      this.progress = progress;
      file = staging.newFile();
      out =
          new BatchFileWriter(
              storage.create(file),
              input == 0 ? spreading.parts(labels) + 1 : spreading.partitions(input - 1),
              Math.min(MOST_BUFFERS, memory / 4));
    }

    @Override
    public void read(Rows rows, int at) throws IOException {
      reader.read(
          rows,
          new BatchReader.Piece(work.first() + at, 0),
          input > 0 ? BatchReader.Carry.COPIES : BatchReader.Carry.NOTHING,
          batch -> {
            add(batch);
            count += batch.size;
            progress.at((double) at / work.ranges().size(), count);
          });
    }

    private void add(ReadBatch batch) throws IOException {
      if (input == 0) {
        LeaderKeys.Of own = keys.of(batch, List.of());
        checksum += own.checksum();
        spreading.send(labels, step -> own.probes(step, filters), out);
      } else {
        Keyed rows =
            new Keyed(
                batch.key(),
                batch.times,
                batch.origins,
                taken == null ? batch.rows : taken.apply(batch.rows));
        spreading.send(List.of(input - 1), step -> rows, out);
      }
    }

    @Override
    public Scanner.Result finish(RangeReader.Trace trace) throws IOException {
      if (input == 0) {
        out.add(
            spreading.parts(labels),
            new Keyed(KeyVectors.nulls(1), new Moments(new long[1], null), new long[] {checksum}));
      }
      return new Scanner.Result(trace, reader.summary(), file, List.of());
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
