package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Some rows of a large file of a row format, which has no statistics of its own. A day reads only
 * the stretches that have rows within its reach.
 *
 * @param from with {@code to}, where its first row and the next stretch's start
 */
record Stretch(long from, long to, long rowsBefore, TimeSpan times) {
  private static final long LEAST_BYTES = 256 << 10;
  private static final int MOST_IN_A_FILE = 2048;

  static boolean mayHave(Table input, InputFile file) {
    return file.size() > LEAST_BYTES
        && !Formats.of(requireNonNull(input.shape()).format()).isColumnar();
  }

  /**
   * Reads a whole file, and returns its stretches, or none if it cannot be read from its middle.
   */
  static List<Stretch> survey(
      Storage storage, InputFile file, Reading reading, BatchReader reader, Runnable keepAlive)
      throws IOException {
    boolean columnar = Formats.of(requireNonNull(reading.shape()).format()).isColumnar();
    long bytes = columnar ? Long.MAX_VALUE : Math.max(LEAST_BYTES, file.size() / MOST_IN_A_FILE);
    List<Stretch> all = new ArrayList<>();
    RangeReader.Start start = RangeReader.Start.BEGINNING;
    for (FileRange range : FileRange.cut(storage, file, bytes, reading)) {
      TimeSpan[] times = {TimeSpan.EMPTY};
      RangeReader.Consumer consumer =
          rows ->
              reader.read(
                  rows,
                  new BatchReader.Piece(0, 0),
                  BatchReader.Carry.NOTHING,
                  batch -> {
                    times[0] = times[0].plus(TimeSpan.of(batch.times.micros));
                    keepAlive.run();
                  });
      RangeReader.Crossing read =
          requireNonNull(new RangeReader(storage, range, reading).read(start, consumer).read());
      all.add(new Stretch(start.offset(), read.end(), start.rowsBefore(), times[0]));
      start = new RangeReader.Start(read.end(), start.rowsBefore() + read.rows(), true);
    }
    return all.size() > 1 ? all : List.of();
  }

  /** Returns ranges of about so many bytes at most, which have all rows of a span. */
  static List<InputScan.Range> within(List<Stretch> all, TimeSpan reach, long bytes) {
    List<InputScan.Range> ranges = new ArrayList<>();
    for (Stretch one : all) {
      if (!one.times.none() && one.times.from() <= reach.to() && one.times.to() >= reach.from()) {
        InputScan.Range last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
        if (last != null && last.to() == one.from && one.to - last.from() <= bytes) {
          ranges.set(
              ranges.size() - 1, new InputScan.Range(last.from(), one.to, last.rowsBefore()));
        } else {
          ranges.add(new InputScan.Range(one.from, one.to, one.rowsBefore));
        }
      }
    }
    // A file whose rows all lie around the span still needs a range, or all of it would be read.
    return ranges.isEmpty() && !all.isEmpty()
        ? List.of(new InputScan.Range(0, all.get(0).to, 0L))
        : ranges;
  }
}
