package dev.tenon.engine.scan;

import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.plan.Input;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads an input as batches, checking every row. {@link KeyReader} says what a row's key and time
 * are. Where {@link PlainColumns} can show that they are what the file holds, its rows are not
 * looked at one by one.
 */
public final class BatchReader {

  private final Shape shape;
  private final int batchRows;
  private final KeyReader reader;
  private final PlainColumns plain;
  private final PlainRuns runs;
  private final ScanTally tally;
  private final boolean apart;
  private final int keyColumns;
  private final boolean tagged;
  private boolean leavesGaps;
  private long nextIndex;

  // These hold the rows that are read one by one.
  private final Bytes copied = new Bytes();
  private final Spans spans = new Spans(PlainRun.ROWS);

  /** A survey, if there is one, is told of every row that it could learn from. */
  public BatchReader(Input input, Shape shape, @Nullable Survey survey, int batchRows) {
    this(input, shape, survey, batchRows, false);
  }

  /**
   * With {@code inTurn}, several keys are those that a row tries in turn, and they stay one column.
   */
  public BatchReader(
      Input input, Shape shape, @Nullable Survey survey, int batchRows, boolean inTurn) {

    this.shape = shape;
    this.batchRows = batchRows;
    reader = new KeyReader(input);
    plain = new PlainColumns(input.options(), reader);
    runs = new PlainRuns(input.options(), reader.lookout);
    tally = new ScanTally(input, reader, survey);
    List<List<String>> keys = input.options().keys();
    apart = keys.size() == 1 || !inTurn;
    tagged = input.options().negativeFilter() != null || !input.options().stats().isEmpty();
    keyColumns = apart ? keys.stream().mapToInt(List::size).sum() : 1;
  }

  /**
   * Where the rows come from: their file's number, and what is to be taken off their own numbers.
   */
  public record Piece(int number, long rowsBefore) {}

  /**
   * Counts the rows before a time as late, and gives none of them.
   *
   * @param gaps whether each row that is late or invalid still spends an index
   */
  void leaveOut(long lateBefore, boolean gaps) {
    tally.lateBefore = lateBefore;
    leavesGaps = gaps;
  }

  long nextIndex() {
    return nextIndex;
  }

  private boolean needsEachRow() {
    return !apart || tagged || tally.judgesLateness();
  }

  private long[] nextIndices(int count) {
    nextIndex += count;
    return sequence(nextIndex - count, count);
  }

  /** What a batch has of the bytes of a row format's rows. Views hold until the next batch. */
  public enum Carry {
    NOTHING,
    COPIES,
    VIEWS
  }

  public void read(Rows rows, Piece piece, Carry carry, IOConsumer<ReadBatch> taker)
      throws IOException {
    reader.files.check(rows, shape);
    BatchRows batches = rows.batches();
    if (batches == null) {
      readRows(rows, piece, carry, taker);
    } else {
      for (int[] chosen; (chosen = batches.nextBatch()) != null; ) {
        for (int from = 0; from < chosen.length; from += batchRows) {
          int[] some =
              chosen.length <= batchRows
                  ? chosen
                  : Arrays.copyOfRange(chosen, from, Math.min(chosen.length, from + batchRows));
          taker.accept(readColumns(rows, batches, some, piece));
        }
      }
    }
    tally.endFile(rows);
  }

  private void readRows(Rows rows, Piece piece, Carry carry, IOConsumer<ReadBatch> taker)
      throws IOException {
    boolean inRuns =
        !needsEachRow()
            && runs.serves()
            && rows.format() != null
            && tally.canSkipRuns(rows)
            && !reader.mayNoteMark(rows);
    while ((inRuns && readRun(rows, piece, carry, taker))
        || readOneByOne(rows, piece, carry, taker)) {}
  }

  /** Returns false if the next rows need a closer look, or if there are none. */
  private boolean readRun(Rows rows, Piece piece, Carry carry, IOConsumer<ReadBatch> taker)
      throws IOException {
    PlainRun run = rows.peek(batchRows);
    if (run == null) {
      return false;
    }
    long[] stamps = new long[run.size];
    Moments times = runs.times(run, stamps);
    Batch keys = times == null ? null : runs.keys(rows, run);
    if (keys == null || times == null || !tally.canSkip(rows, run)) {
      return false;
    }
    runs.noteTaken();
    long[] origins =
        sequence(FilePlace.of(piece.number, rows.number() + 1 - piece.rowsBefore), run.size);
    rows.skip(run);
    tally.takeAll(times.micros);
    taker.accept(
        new ReadBatch(
            keys,
            times,
            stamps,
            origins,
            nextIndices(run.size),
            copies(run.rows, run.size, carry),
            carry == Carry.VIEWS ? new ReadBatch.Views(run.rows, offsets(run)) : null,
            null));
    return true;
  }

  private static long[] offsets(PlainRun run) {
    long[] offsets = new long[run.size];
    for (int row = 0; row < run.size; row++) {
      offsets[row] = run.direct ? run.offset + run.rows.starts[row] : -1;
    }
    return offsets;
  }

  private static Batch copies(Spans rows, int count, Carry carry) {
    if (carry != Carry.COPIES) {
      return new Batch(List.of(), count);
    }
    return Batch.of(new Vector(rows.copy(count), null));
  }

  /** Returns false at the end of the rows. */
  private boolean readOneByOne(Rows rows, Piece piece, Carry carry, IOConsumer<ReadBatch> taker)
      throws IOException {
    int most = Math.min(batchRows, PlainRun.ROWS);
    Builder batch = new Builder(most);
    long[] offsets = new long[most];
    boolean more = true;
    copied.clear();
    for (int read = 0; read < most && copied.length < Batch.BYTES && (more = rows.next()); read++) {
      if (batch.add(rows, piece) && carry != Carry.NOTHING) {
        offsets[batch.size - 1] = rows.offset();
        spans.starts[batch.size - 1] = copied.length;
        spans.ends[batch.size - 1] = copied.put(rows.row()).length;
      }
    }
    spans.bytes = copied.array;
    taker.accept(
        batch.finish(
            copies(spans, batch.size, carry),
            carry == Carry.VIEWS ? new ReadBatch.Views(spans, offsets) : null));
    return more;
  }

  private ReadBatch readColumns(Rows rows, BatchRows batches, int[] chosen, Piece piece) {
    Batch all = batches.batch();
    ReadBatch found =
        needsEachRow() || tally.surveys() || reader.hasOwnMark(rows) || batches.hasFlaws()
            ? null
            : readPlain(rows, batches, chosen, piece);
    if (found != null) {
      return found;
    }
    Builder batch = new Builder(chosen.length);
    int[] usable = new int[chosen.length];
    for (int row : chosen) {
      batches.seek(row);
      usable[batch.size] = row;
      batch.add(rows, piece);
    }
    return batch.finish(all.pick(Arrays.copyOf(usable, batch.size)), null);
  }

  private @Nullable ReadBatch readPlain(Rows rows, BatchRows batches, int[] chosen, Piece piece) {
    long[] stamps = new long[chosen.length];
    Moments times = plain.times(rows, batches, chosen, stamps);
    Batch keys = times == null ? null : plain.keys(rows, batches, chosen);
    if (times == null || keys == null) {
      return null;
    }
    batches.seek(chosen[chosen.length - 1]);
    long first =
        FilePlace.of(piece.number, rows.number() - piece.rowsBefore) - chosen[chosen.length - 1];
    long[] origins = new long[chosen.length];
    for (int at = 0; at < chosen.length; at++) {
      origins[at] = first + chosen[at];
    }
    Batch all = batches.batch();
    ReadBatch some =
        new ReadBatch(
                keys,
                times,
                stamps,
                origins,
                origins,
                chosen.length == all.size ? all : all.pick(chosen),
                null,
                null)
            .keep(tally.takeAll(times.micros));
    return new ReadBatch(
        some.keys,
        some.times,
        some.stamps,
        some.origins,
        nextIndices(some.size),
        some.rows,
        null,
        null);
  }

  private static long[] sequence(long first, int count) {
    long[] numbers = new long[count];
    for (int at = 0; at < count; at++) {
      numbers[at] = first + at;
    }
    return numbers;
  }

  public ScanSummary summary() {
    return tally.summary();
  }

  /** Gathers a batch row by row. */
  private final class Builder {
    private final List<TextsBuilder> keys =
        Stream.generate(TextsBuilder::new).limit(keyColumns).toList();
    private final long[] micros;
    private final long[] stamps;
    private final long[] origins;
    private final long[] indices;
    private final TextsBuilder tags = new TextsBuilder();
    private long @Nullable [] nanos;
    private final Slice part = new Slice();
    int size;

    Builder(int rows) {
      micros = new long[rows];
      stamps = new long[rows];
      origins = new long[rows];
      indices = new long[rows];
    }

    /** Takes the current row, unless it is invalid, late or out of reach. */
    boolean add(Rows rows, Piece piece) {
      if (!tally.accept(rows)) {
        nextIndex += leavesGaps ? 1 : 0;
        return false;
      }
      if (!tally.take(rows)) {
        return false;
      }

      if (tagged) {
        tags.addKey(reader.tags);
      }
      indices[size] = nextIndex++;
      for (int column = 0, at = 0; column < keyColumns; column++) {
        boolean whole = keyColumns == 1 || reader.key.length == 0;
        at = whole ? 0 : KeyParts.read(reader.key, at, part);
        keys.get(column).addKey(whole ? reader.key : part);
      }
      if (reader.nanos != 0) {
        nanos = nanos == null ? new long[micros.length] : nanos;
        nanos[size] = reader.nanos;
      }
      micros[size] = reader.micros;
      stamps[size] = reader.stamp;
      origins[size++] = FilePlace.of(piece.number, rows.number() - piece.rowsBefore);
      return true;
    }

    ReadBatch finish(Batch rows, ReadBatch.@Nullable Views views) {
      return new ReadBatch(
          new Batch(keys.stream().map(TextsBuilder::finish).toList(), size),
          new Moments(
              Arrays.copyOf(micros, size), nanos == null ? null : Arrays.copyOf(nanos, size)),
          Arrays.copyOf(stamps, size),
          Arrays.copyOf(origins, size),
          Arrays.copyOf(indices, size),
          rows,
          views,
          tagged ? tags.finish() : null);
    }
  }
}
