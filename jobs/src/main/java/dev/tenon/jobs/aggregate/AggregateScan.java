package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reading of a piece. */
final class AggregateScan {

  private static final int MAX_RUNS = 8;

  /** The scratch file with the input's shape. A job that version 1 began has none. */
  static final String SHAPE = "shape.json";

  private final AggregateSpec spec;
  private final AggregatePiece piece;
  private final Storage storage;
  private final Runs runs;

  private final BitSet unseen = new BitSet();
  private final Context context;
  private GroupTable table;
  private Notes notes = new Notes();
  private long valid;
  private long invalid;
  private @Nullable String firstInvalid;

  /** Where a piece's rows end, and how many it has, empty ones too. */
  record End(long offset, long rows) {}

  /**
   * What a piece holds, if its first row starts where the scan took it to. Version 1 had the fields
   * up to {@code runs}.
   *
   * @param start -1 if the piece could not be read from there
   * @param unseen the places of the columns that had no value, as {@link BitSet#toLongArray}
   * @param others with {@code numbered}, as in a {@link RangeReader.Trace}
   * @param refusal of input that is bad wherever the piece starts, or was read from a certain start
   */
  record Result(
      AggregatePiece piece,
      long start,
      End end,
      long valid,
      long invalid,
      List<Long> unseen,
      List<Runs.Run> runs,
      @Nullable List<RangeReader.Crossing> others,
      boolean numbered,
      @Nullable String firstInvalid,
      @Nullable Failure refusal,
      @Nullable List<Note> notes) {
    RangeReader.Trace trace() {
      return new RangeReader.Trace(
          start < 0 ? null : new RangeReader.Crossing(start, end.rows(), end.offset()),
          requireNonNullElse(others, List.of()),
          numbered);
    }
  }

  AggregateScan(Context context, AggregatePiece piece) {
    this.context = context;
    this.piece = piece;
    spec = Query.of(context);
    storage = new Storage(context.roots());
    runs = new Runs(new JobFolder(storage, piece.folder()).scratch(), spec);
    clear();
  }

  /**
   * Bad input is a result too, so that the merge can name the first of it, and the planner can
   * clean up.
   */
  Result run() throws IOException {
    try {
      return readFiles();
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      return unread(List.of(), Failure.of(e));
    }
  }

  private Result unread(List<RangeReader.Crossing> others, @Nullable Failure refusal) {
    return new Result(
        piece, -1, new End(0, 0), 0, 0, List.of(), List.of(), others, false, null, refusal, null);
  }

  private Result readFiles() throws IOException {
    long done = 0;
    Reading reading =
        Query.scanning(
            spec,
            new JobFolder(storage, piece.folder())
                .scratch()
                .findJson(SHAPE, Shape.class)
                .orElse(null));
    RangeReader.Trace trace = RangeReader.Trace.UNREAD;
    for (InputFile file : piece.files()) {
      Query.checkUnchanged(storage, file);
      long before = done;
      trace =
          new RangeReader(storage, new FileRange(file, piece.from(), piece.to()), reading)
              .read(
                  piece.again() == null ? null : piece.again().start(),
                  rows -> read(reading, rows, before));
      Query.checkUnchanged(storage, file);
      done += file.size();
    }
    RangeReader.Crossing read = trace.read();
    if (read == null) {
      return unread(trace.others(), null);
    }
    List<Runs.Run> written =
        runs.reduce(table.finish(), MAX_RUNS, () -> context.progress(1, valid));
    context.progress(1, valid);
    return new Result(
        piece,
        read.start(),
        new End(read.end(), read.rows()),
        valid,
        invalid,
        Arrays.stream(unseen.toLongArray()).boxed().toList(),
        written,
        trace.others(),
        trace.numbered(),
        firstInvalid,
        null,
        notes.list());
  }

  private void read(Reading reading, Rows rows, long done) throws IOException {
    if (piece.from() > 0) {
      // Each guess at a range's start begins afresh.
      clear();
    }
    Query.checkHeader(spec, rows);
    Query query = new Query(spec, reading, rows, unseen);
    do {
      double bytes = done + Math.max(0, rows.position() - piece.from());
      context.progress(bytes / Math.max(1, piece.bytes()), valid);
    } while (readSome(rows, query));
    notes.addAll(rows.notes());
  }

  private void clear() {
    table = new GroupTable(runs, context.memory());
    notes = new Notes();
    valid = 0;
    invalid = 0;
    firstInvalid = null;
    unseen.set(0, Query.columns(spec).size());
  }

  private boolean readSome(Rows rows, Query query) throws IOException {
    int together = query.addRun(table);
    if (together > 0) {
      valid += together;
      return true;
    }
    for (int row = 0; row < PlainRun.ROWS; row++) {
      if (!rows.next()) {
        return false;
      }
      try {
        valid += query.addRow(table) ? 1 : 0;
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
