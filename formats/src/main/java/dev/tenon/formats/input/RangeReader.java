package dev.tenon.formats.input;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range of a file. Only all the bytes before a cut tell whether it lies inside quotes or
 * a record. So the reader guesses where its first row starts, and {@link RangeChain} says later
 * whether that was right.
 */
public record RangeReader(Storage storage, FileRange range, Reading reading) {

  /**
   * A guess that runs into damage has probably begun inside a long row, so the next begins there.
   */
  private static final int GUESSES = 3;

  /**
   * Where to begin.
   *
   * @param rowsBefore how many rows, empty ones too, lie before it
   * @param certain false while a range before this one is still in doubt
   */
  public record Start(long offset, long rowsBefore, boolean certain) {
    public static final Start BEGINNING = new Start(0, 0, true);
  }

  /**
   * If a range's first row starts here, it has so many rows, and the next range's first row starts
   * there.
   */
  public record Crossing(long start, long rows, long end) {}

  /**
   * How a reading went.
   *
   * @param read null if it met bad input, which may be the fault of its start
   * @param others for the starts that were as likely
   * @param numbered whether its rows had their true numbers
   */
  public record Trace(@Nullable Crossing read, List<Crossing> others, boolean numbered) {
    public static final Trace UNREAD = new Trace(null, List.of(), false);
  }

  /** Goes through the rows. It may be called again, and must then start afresh. */
  public interface Consumer {
    void read(Rows rows) throws IOException;
  }

  /** Bad input is thrown only from a start that is certain. With none given, it is guessed. */
  public Trace read(@Nullable Start given, Consumer consumer) throws IOException {
    Start start = range.from() == 0 ? Start.BEGINNING : given;
    if (start != null) {
      return new Trace(cross(start, consumer, new long[1]), List.of(), start.certain());
    }
    long[] reached = {range.from() - 1};
    for (int guess = 0; guess < GUESSES && reached[0] < range.to(); guess++) {
      List<Long> starts = possibleStarts(reached[0]);
      List<Crossing> others = new ArrayList<>();
      for (long other : starts.subList(1, starts.size())) {
        Crossing skimmed = cross(new Start(other, 0, false), RangeReader::skim, new long[1]);
        if (skimmed != null) {
          others.add(skimmed);
        }
      }
      Crossing read = cross(new Start(starts.get(0), 0, false), consumer, reached);
      if (read != null || !others.isEmpty()) {
        return new Trace(read, others, false);
      }
    }
    return Trace.UNREAD;
  }

  /** Returns where the next range starts, given where this one certainly does. It judges no row. */
  public Start startOfNext(Start start) throws IOException {
    // Under a filter that nothing passes, a file of columns counts its row groups without reading
    // them.
    Choice none =
        new Choice(
            storage,
            Reading.of(
                    reading.spec().with("where", "false"),
                    reading.wanted().subList(0, reading.keyColumns()))
                .with(Reading.Use.VALUES));
    try (SplittableRows rows = open(start, none)) {
      skim(rows);
      return new Start(rows.position(), rows.number(), true);
    }
  }

  /** Whether a row group starts in this range of a file of columns. */
  public boolean hasRowGroup() throws IOException {
    return possibleStarts(range.from() - 1).get(0) < Math.min(range.to(), range.file().size());
  }

  private SplittableRows open(Start start, Choice choice) throws IOException {
    SplittableRows rows =
        RowFiles.open(
            FileBytes.of(storage, range.file()), start.offset() == 0 ? range.to() : 0, choice);
    try {
      rows.moveTo(start.offset(), range.to(), start.rowsBefore());
      return rows;
    } catch (IOException | RuntimeException e) {
      rows.close();
      throw e;
    }
  }

  private static void skim(Rows rows) throws IOException {
    for (boolean more = true; more; ) {
      PlainRun run = rows.peek(PlainRun.ROWS);
      if (run != null) {
        rows.skip(run);
      }
      // Looking for a run is dear, so a row that is not plain is followed by many single steps.
      for (int row = 0; run == null && more && row < PlainRun.ROWS; row++) {
        more = rows.next();
      }
    }
  }

  private List<Long> possibleStarts(long after) throws IOException {
    try (SplittableRows rows =
        RowFiles.open(FileBytes.of(storage, range.file()), 0, new Choice(storage, reading))) {
      return rows.possibleStarts(after);
    }
  }

  /** Null after bad input, and the array then says how far it got. */
  private @Nullable Crossing cross(Start start, Consumer consumer, long[] reached)
      throws IOException {
    Choice choice = new Choice(storage, reading);
    try (SplittableRows rows = open(start, choice)) {
      try {
        consumer.read(choice.apply(rows));
      } catch (TenonException e) {
        if (start.certain() || e.code() != ErrorCode.BAD_INPUT) {
          throw e;
        }
        reached[0] = Math.max(start.offset(), rows.position() - 1);
        return null;
      }
      return new Crossing(start.offset(), rows.number() - start.rowsBefore(), rows.position());
    }
  }
}
