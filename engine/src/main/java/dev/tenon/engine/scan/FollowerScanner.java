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
 * Reads a follower that is to be held in memory. Other threads read its pieces ahead, each from a
 * guessed start, and the caller takes their rows in the order of the input. One instance reads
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
   * Whole files that follow one another, or one range of a file.
   *
   * @param firstFile the number of the first among the follower's files
   */
  public record Piece(int firstFile, List<FileRange> ranges) {
    /** Returns how far into its files a reading has come that ended at this offset. */
    long reached(long end) {
      FileRange last = ranges.get(ranges.size() - 1);
      return endsFile()
          ? ranges.stream().mapToLong(range -> range.file().size()).sum()
          : Math.min(end, last.file().size());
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

  private record Read(FollowerPart part, RangeReader.Trace trace, ScanSummary summary) {}

  /**
   * Up to so many threads read. It throws {@link Allowance.Exceeded} if the rows need too much
   * memory.
   */
  public Result scan(List<Piece> pieces, int threads, Taker taker) throws IOException {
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
    try (ReadAhead<Read> ahead =
        new ReadAhead<>(
            pieces.stream().<Callable<Read>>map(piece -> () -> read(piece, null)).iterator(),
            Math.min(threads, Math.max(2, pieces.size() / PIECES_PER_THREAD)) - 1)) {
      for (Piece piece : pieces) {
        start = piece.ranges.get(0).from() == 0 ? RangeReader.Start.BEGINNING : start;
        Read read = ahead.next();
        RangeReader.Crossing guessed = read.trace.read();
        if (guessed == null || guessed.start() != start.offset()) {
          read.part.free();
          read = read(piece, start);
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

  private Read read(Piece piece, RangeReader.@Nullable Start start) throws IOException {
    return Scanner.inPasses(
        storage, piece.ranges, start, new KeyReader(input).reading(shape), () -> new Pass(piece));
  }

  private final class Pass implements Scanner.Pass<Read> {
    private final Piece piece;
    private final FollowerPart part = new FollowerPart(allowance);
    private final BatchReader reader = new BatchReader(input, shape, surveys.get(), batchRows);
    private boolean finished;

    Pass(Piece piece) {
      this.piece = piece;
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
          });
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
