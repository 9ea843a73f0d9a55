package dev.tenon.engine.scan;

import com.sun.management.OperatingSystemMXBean;
import dev.tenon.formats.batch.Batch;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The sizes by which a planner chooses how rows get to their partitions. Only {@code orderedBytes}
 * changes a byte of the output.
 *
 * @param rangeBytes about how much input one task reads
 * @param inPlaceBytes the most input whose rows partitions may pick from where they lie
 * @param orderedBytes about how much of a leader goes into one partition of an output in its whole
 *     order
 */
public record Movement(
    long rangeBytes, LongSupplier inPlaceBytes, long orderedBytes, int batchRows) {
  public Movement(long rangeBytes, LongSupplier inPlaceBytes, long orderedBytes) {
    this(rangeBytes, inPlaceBytes, orderedBytes, Batch.ROWS);
  }

  public Movement(long rangeBytes, LongSupplier inPlaceBytes) {
    this(rangeBytes, inPlaceBytes, 32 << 20);
  }

  /** The input must stay in the page cache, while the heap and the output need memory too. */
  public static final Movement USUAL =
      new Movement(
          64 << 20,
          () ->
              ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                      .getTotalMemorySize()
                  / 3);

  /**
   * Each partition reads a slice of each range, so ranges grow once there would be more than these.
   */
  private static final int MOST_RANGES = 2048;

  private static final int FEW_RANGES = 8;
  private static final int LOADED_RANGES = 16;

  /** Input of up to so many ranges is small on any machine, which spares asking for its memory. */
  private static final int SMALL_RANGES = 4;

  public long rangeBytes(long inputBytes) {
    return Math.max(rangeBytes, inputBytes / MOST_RANGES);
  }

  /**
   * An input that is loaded into memory is read in small pieces, since one that is read ahead is
   * held whole.
   */
  public long loadedBytes(long inputBytes) {
    return Math.min(
        rangeBytes(inputBytes) / 2, Math.max(rangeBytes / FEW_RANGES, inputBytes / LOADED_RANGES));
  }

  /** The rows within so many bytes of a file count as lying together. */
  public long pageBytes() {
    return Math.max(1, rangeBytes / 16);
  }

  public long orderedBytes(long leaderBytes) {
    return Math.max(orderedBytes, leaderBytes / MOST_RANGES);
  }

  /**
   * Rows that are copied as they are take little work, so a large leader of them has larger ranges.
   */
  public long copiedBytes(long leaderBytes) {
    return leaderBytes / FEW_RANGES < 2 * orderedBytes
        ? orderedBytes
        : Math.max(2 * orderedBytes, orderedBytes(leaderBytes));
  }

  /** A build's task takes long, so a few large ones would leave cores idle at the end. */
  public long builtBytes(long leaderBytes) {
    return leaderBytes / FEW_RANGES < orderedBytes
        ? (orderedBytes + 1) / 2
        : orderedBytes(leaderBytes);
  }

  /**
   * Whether flat input must be shuffled, since picking rows from every file would read all of it
   * for each partition.
   */
  public boolean shuffles(Storage storage, List<InputFile> files, Path out, int partitions) {
    long bytes = files.stream().mapToLong(InputFile::size).sum();
    return partitions > 1
        && (storage.isRemote(out)
            || files.stream().anyMatch(file -> storage.isRemote(file.toPath()))
            || (bytes > SMALL_RANGES * rangeBytes && bytes > inPlaceBytes.getAsLong()));
  }
}
