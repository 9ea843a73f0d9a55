package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.records.input.FileRange;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.SplittableRows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reading of a piece. */
final class Scan {
  private static final int PROGRESS_ROWS = 8192;
  private static final int MAX_RUNS = 8;

  private final AggregateSpec spec;
  private final Piece piece;
  private final Storage storage;
  private final Runs runs;
  private final long memory;
  private final BitSet unseen = new BitSet();
  private final Progress progress;
  private GroupTable table;
  private long valid;
  private long invalid;
  private @Nullable String firstInvalid;

  /** The start of a row, and how many rows, empty ones too, lie before it. */
  record Place(long offset, long rows) {}

  /**
   * What a piece holds, if its first row starts where the scan took it to.
   *
   * @param start -1 if the piece could not be read from there
   * @param end where the next piece starts; its rows are counted from those that the scan was given
   * @param unseen the places of the columns that had no value, as {@link BitSet#toLongArray}
   */
  record Result(
      Piece piece,
      long start,
      Place end,
      long valid,
      long invalid,
      List<Long> unseen,
      List<Runs.Run> runs) {}

  interface Progress {
    void report(double fraction, long rows);
  }

  Scan(Context context, Piece piece, Progress progress) {
    this.piece = piece;
    this.progress = progress;
    spec = AggregateSpec.from(context.spec());
    storage = new Storage(context.roots());
    runs = new Runs(new Scratch(storage, piece.folder()), spec);
    memory = context.memory();
    clear();
  }

  /** Reads from a guessed start. Bad input may be the guess's fault, so the merge judges it. */
  Result byGuess() throws IOException {
    try {
      return from(null);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      return unread();
    }
  }

  private Result unread() {
    return new Result(piece, -1, new Place(0, 0), 0, 0, List.of(), List.of());
  }

  /** Reads from a known start, so that an error names the true row. */
  Result from(@Nullable Place known) throws IOException {
    long start = 0;
    long done = 0;
    Place end = new Place(0, 0);
    for (InputFile file : piece.files()) {
      Query.checkUnchanged(storage, file);
      long before = done;
      RangeReader.Start given =
          known == null ? null : new RangeReader.Start(known.offset(), known.rows(), true);
      RangeReader.Crossing read =
          new RangeReader(
                  storage, new FileRange(file, piece.from(), piece.to()), Query.reading(spec))
              .read(given, rows -> read(rows, before))
              .read();
      if (read == null) {
        return unread();
      }
      start = read.start();
      end = new Place(read.end(), (known == null ? 0 : known.rows()) + read.rows());
      Query.checkUnchanged(storage, file);
      done += file.size();
    }
    List<Runs.Run> written = runs.reduce(table.finish(), MAX_RUNS, () -> progress.report(1, valid));
    progress.report(1, valid);
    return new Result(
        piece,
        start,
        end,
        valid,
        invalid,
        Arrays.stream(unseen.toLongArray()).boxed().toList(),
        written);
  }

  /** Its row number is true only after a reading from a known start. */
  @Nullable String firstInvalid() {
    return firstInvalid;
  }

  private void read(SplittableRows rows, long done) throws IOException {
    if (piece.from() > 0) {
      // Each guess at a range's start begins afresh.
      clear();
    }
    Query.checkHeader(spec, rows);
    Query query = new Query(spec, rows, unseen);
    do {
      double bytes = done + Math.max(0, rows.offset() - piece.from());
      progress.report(bytes / Math.max(1, piece.bytes()), valid);
    } while (readSome(rows, query));
  }

  private void clear() {
    table = new GroupTable(runs, memory);
    valid = 0;
    invalid = 0;
    unseen.set(0, Query.columns(spec).size());
  }

  private boolean readSome(Rows rows, Query query) throws IOException {
    for (int row = 0; row < PROGRESS_ROWS; row++) {
      if (!rows.next()) {
        return false;
      }
      try {
        query.addRow(table);
        valid++;
      } catch (Query.Invalid e) {
        if (!spec.skipInvalid() || e.doubtful) {
          throw badInput(
              "%s %s%s.",
              rows.where(), e.getMessage(), e.doubtful ? "" : ", or give --skip-invalid");
        }
        if (invalid++ == 0) {
          firstInvalid = rows.where() + " " + e.getMessage() + ".";
        }
      }
    }
    return true;
  }
}
