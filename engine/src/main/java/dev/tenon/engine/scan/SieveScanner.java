package dev.tenon.engine.scan;

import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Scans a leader of columns, and sends to the partitions only the keys that the follower may have.
 * Any other row is sure to have no partner. The key file's last part has a checksum of all keys.
 */
public record SieveScanner(
    Storage storage, Input input, Shape shape, KeyFilter filter, int batchRows) implements Scan {
  private static final int KEY_BUFFERS = 8 << 20;

  /**
   * Whether such a scan will do, since nothing but its number depends on a row that has no partner.
   * With a rate of 1 every such row is a negative, and with 0 none is.
   */
  public static boolean serves(JoinPlan plan) {
    InputOptions leader = plan.options(Side.LEADER);
    return plan.rule().joiner() == Rule.Joiner.EXACT
        && plan.rule().keys() == 1
        && plan.rule().duplicates() != Rule.Duplicates.ERROR
        && plan.bounds() == null
        && plan.observed().span().equals(TimeSpan.ALL)
        && leader.stats().isEmpty()
        && leader.negativeFilter() == null
        && (plan.negatives().rate() == 0 || plan.negatives().rate() == 1);
  }

  public static Vector keyOf(ReadBatch batch) {
    return KeyVectors.combine(batch.keys.columns);
  }

  @Override
  public Scanner.Result scan(Scanner.Work work, Scratch.Staging staging, Progress progress)
      throws IOException {
    Reading reading = new KeyReader(input).reading(shape).with(Reading.Use.VALUES);
    return Scanner.inPasses(
        storage, work, reading, () -> new Pass(work, staging.newFile(), progress));
  }

  private final class Pass implements Scanner.Pass {
    private final Scanner.Work work;
    private final Path file;
    private final Progress progress;
    private final KeyWriter keys;
    private final BatchReader reader = new BatchReader(input, shape, null, batchRows);
    private final KeyRow row = new KeyRow();
    private final Bytes room = new Bytes();
    private final CRC32C crc = new CRC32C();
    private long checksum;
    private long count;

    Pass(Scanner.Work work, Path file, Progress progress) throws IOException {
      this.work = work;
      this.file = file;
      this.progress = progress;
      keys = new KeyWriter(storage.create(file), work.spread().parts() + 1, KEY_BUFFERS);
    }

    @Override
    public void read(Rows rows, int at) throws IOException {
      reader.read(
          rows,
          new BatchReader.Piece(work.first() + at, 0),
          false,
          batch -> {
            Vector key = keyOf(batch);
            long[] hashes = KeyVectors.hashes(key);
            checksum += KeyVectors.checksum(batch.origins, hashes);
            for (int passing : filter.passing(hashes)) {
              send(
                  KeyVectors.text(key, passing, room),
                  batch.origins[passing],
                  batch.stamps[passing]);
            }
            count += batch.size;
            progress.at((double) at / work.ranges().size(), count);
          });
    }

    private void send(Slice key, long origin, long stamp) throws IOException {
      int part = CityHash32.partition(key, work.spread().parts());
      row.key.set(key.array, key.offset, key.length);
      row.index = keys.span(part);
      row.origin = origin;
      row.stamp = stamp;
      row.checksum = KeyRow.checksum(key.array, key.offset, key.length, crc);
      keys.add(part, row);
    }

    @Override
    public Scanner.Result finish(RangeReader.Trace trace) throws IOException {
      KeyRow sum = new KeyRow();
      sum.location = checksum;
      keys.add(work.spread().parts(), sum);
      return new Scanner.Result(trace, reader.summary(), file, List.of());
    }

    @Override
    public void close() throws IOException {
      keys.close();
    }
  }
}
