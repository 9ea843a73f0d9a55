package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Input;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a follower that is to be held in memory, and gives its rows in the order of the input.
 * Where it helps, other threads read pieces ahead, each from a guessed start. One instance reads
 * once.
 *
 * @param input does not skip invalid rows
 * @param surveys gives an empty survey, or null where none is needed
 * @param keepAlive is called on all those threads
 */
public record FollowerScanner(
    Storage storage,
    Input input,
    Shape shape,
    Supplier<@Nullable Survey> surveys,
    int batchRows,
    Allowance allowance,
    Runnable keepAlive) {
  /**
   * The parts that wait lie in memory beside the whole table, so only one in so many is read at a
   * time.
   */
  private static final int PIECES_PER_THREAD = 4;

  /**
   * A piece that is not read ahead is given in slices of so many rows, which fit the processor's
   * cache.
   */
  private static final int SLICE_ROWS = 16 << 10;

  /**
   * The table's size is estimated from the first part, so that has at least this share of the
   * input.
   */
  private static final double FIRST_SHARE = 1.0 / 16;

  /**
   * Whole files that follow one another, or one range of a file.
   *
   * @param firstFile the number of the first among the follower's files
   */
  public record Piece(int firstFile, List<FileRange> ranges) {
    /** Returns how far into its files a reading has come that ended at this offset. */
    long reached(long end) {
      FileRange last = ranges.get(ranges.size() - 1);
      return endsFile() ? bytesBefore(ranges.size()) : Math.min(end, last.file().size());
    }

    /** Returns the size of the files before the one with this number among its own. */
    long bytesBefore(int file) {
      return ranges.stream().limit(file).mapToLong(range -> range.file().size()).sum();
    }

    boolean endsFile() {
      return ranges.get(ranges.size() - 1).to() == FileRange.END;
    }
  }

  /** Takes the parts of a follower, which hold only during the call. */
  public interface Taker {
    /** The share is that of the follower's bytes which this part and those before it stand for. */
    void take(FollowerPart part, double share) throws IOException;
  }

  /**
   * What has been read.
   *
   * @param summaries by piece
   * @param checksum differs between two readings that have met different rows
   */
  public record Result(List<ScanSummary> summaries, long checksum) {}

  /** Is offered the rows of a piece so far, which reach so many bytes into its files. */
  private interface Slices {
    /** Returns whether it has taken them. */
    boolean offer(FollowerPart slice, long bytes) throws IOException;
  }

  private record Read(FollowerPart part, RangeReader.Trace trace, ScanSummary summary) {}

  /**
   * The reading may keep so many cores busy. It throws {@link Allowance.Exceeded} if the rows need
   * too much memory.
   */
  public Result scan(List<Piece> pieces, int cores, Taker taker) throws IOException {
    double all =
        Math.max(
            1,
            pieces.stream()
                .flatMap(piece -> piece.ranges.stream())
                .mapToLong(FileRange::bytes)
                .sum());
    List<ScanSummary> summaries = new ArrayList<>();
    RangeReader.Start start = RangeReader.Start.BEGINNING;

    long checksum = 0;
    long bytesOfEndedFiles = 0;
    // With one core, reading ahead only fills memory, unless it hides the wait for a server.
    boolean readsAhead = cores > 1 || pieces.stream().anyMatch(this::isRemote);

    // A piece that has been read waits its turn, so one more is under way than there are cores.
    try (ReadAhead<Read> ahead =
        new ReadAhead<>(
            pieces.stream().<Callable<Read>>map(piece -> () -> read(piece, null, null)).iterator(),
            Math.min(cores, Math.max(1, pieces.size() / PIECES_PER_THREAD - 1)))) {
      for (Piece piece : pieces) {
        start = piece.ranges.get(0).from() == 0 ? RangeReader.Start.BEGINNING : start;
        long before = bytesOfEndedFiles;
        Read read = readsAhead ? confirm(ahead.next(), start) : null;
        if (read == null) {
          read = read(piece, start, (slice, bytes) -> offer(slice, (before + bytes) / all, taker));
        }

        summaries.add(read.summary.after(read.trace.numbered() ? 0 : start.rowsBefore()));

        RangeReader.Crossing crossed = requireNonNull(read.trace.read());
        start = new RangeReader.Start(crossed.end(), start.rowsBefore() + crossed.rows(), true);
        checksum = checksum * 31 + read.part.checksum;
        // A row group can reach far beyond its range.
        long reached = bytesOfEndedFiles + piece.reached(crossed.end());
        bytesOfEndedFiles = piece.endsFile() ? reached : bytesOfEndedFiles;
        taker.take(read.part, reached / all);
        read.part.free();
      }
    } finally {
      allowance.end();
    }
    return new Result(summaries, checksum);
  }

  private static boolean offer(FollowerPart slice, double share, Taker taker) throws IOException {
    if (share < FIRST_SHARE) {
      return false;
    }
    taker.take(slice, share);
    return true;
  }

  private boolean isRemote(Piece piece) {
    return storage.isRemote(piece.ranges.get(0).file().toPath());
  }

  /** Returns null if the reading has not begun at the true start. */
  private static @Nullable Read confirm(Read read, RangeReader.Start start) {
    RangeReader.Crossing guessed = read.trace.read();
    if (guessed != null && guessed.start() == start.offset()) {
      return read;
    }
    read.part.free();
    return null;
  }

  /** Rows that are not given as slices are in the result's part. */
  private Read read(Piece piece, RangeReader.@Nullable Start start, @Nullable Slices slices)
      throws IOException {
    return Scanner.inPasses(
        storage,
        piece.ranges,
        start,
        new KeyReader(input).reading(shape),
        () -> new Pass(piece, slices));
  }

  private final class Pass implements Scanner.Pass<Read> {
    private final Piece piece;
    private final FollowerPart part = new FollowerPart(allowance);
    private final BatchReader reader = new BatchReader(input, shape, surveys.get(), batchRows);
    private final @Nullable Slices slices;
    private boolean finished;

    Pass(Piece piece, @Nullable Slices slices) {
      this.piece = piece;
      this.slices = slices;
    }

    @Override
    public void read(Rows rows, int at) throws IOException {
      InputFile file = piece.ranges.get(at).file();
      boolean inPlace =
          file.size() >= Scanner.LEAST_MAPPED_BYTES && !storage.isRemote(file.toPath());
      reader.read(
          rows,
          new BatchReader.Piece(piece.firstFile + at, 0),
          BatchReader.Carry.VIEWS,
          batch -> {
            part.add(batch, piece.firstFile + at, inPlace);
            keepAlive.run();
            handOver(batch, at);
          });
    }

    /** Only a row that lies in its file as it is shows how far the reading has come. */
    private void handOver(ReadBatch last, int file) throws IOException {
      long offset = last.views == null || last.size == 0 ? -1 : last.views.offsets[last.size - 1];
      if (slices != null
          && part.rows >= SLICE_ROWS
          && offset > 0
          && slices.offer(part, piece.bytesBefore(file) + offset)) {
        part.free();
      }
    }

    @Override
    public Read finish(RangeReader.Trace trace) {
      finished = true;
      return new Read(part, trace, reader.summary());
    }

    @Override
    public void close() {
      if (!finished) {
        part.free();
      }
    }
  }
}
