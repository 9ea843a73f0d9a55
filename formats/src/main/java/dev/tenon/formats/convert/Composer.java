package dev.tenon.formats.convert;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Puts the records of one output file together: from one or two inputs, the mark of a match, and a
 * weight. One thread uses one instance.
 */
public final class Composer {
  public static final String JOINED = "joined";

  /** The records of a row format that are composed together stay in the processor's cache. */
  private static final int RECORDS_BYTES = 512 << 10;

  private final int mostRows;
  private final Projector first;
  private final @Nullable Projector second;
  private final Weigher firstWeigher;
  private final @Nullable Weigher secondWeigher;
  private final @Nullable String mark;
  private final @Nullable Weight weight;

  /** It is null for a file of columns. */
  private final @Nullable Records records;

  // These describe the records in hand.
  private Given given =
      new Given(InputRows.of(new Batch(List.of(), 0)), null, new int[0], record -> "");
  private int from;

  /** A column of weights, where negatives are kept at this rate. */
  public record Weight(String column, double rate) {}

  /** The rows of some records. Where a record has no second row, those columns have no values. */
  public static final class Given {
    final InputRows first;
    final @Nullable InputRows second;
    final int[] partners;
    final IntFunction<String> where;

    /**
     * A record's number among the partners is negative if it is a negative. The function names a
     * record in a message.
     */
    public Given(
        InputRows first, @Nullable InputRows second, int[] partners, IntFunction<String> where) {
      this.first = first;
      this.second = second;
      this.partners = partners;
      this.where = where;
    }
  }

  /** The mark is the name of that column, or null for none. */
  public Composer(
      RowFormat format,
      Projection first,
      @Nullable Projection second,
      @Nullable String mark,
      @Nullable Weight weight) {
    this.first = new Projector(first);
    this.second = second == null ? null : new Projector(second);
    this.mark = mark;
    mostRows =
        Batch.mostRows(
            first.shape().columns().size()
                + (second == null ? 0 : second.shape().columns().size()));
    this.weight = weight;
    firstWeigher = new Weigher(first.shape());
    secondWeigher = second == null ? null : new Weigher(second.shape());
    records = format instanceof RecordFormat target ? new Records(target, first, second) : null;
  }

  public static Column markColumn(String name) {
    return new Column(name, Column.Type.INT32);
  }

  /** Returns the end of the records from one on that may be composed together. */
  public int endAt(Given rows, int start) {
    int bytes = records == null ? Batch.BYTES : RECORDS_BYTES;
    int end = Math.min(rows.first.endAt(start, bytes), start + mostRows);
    return second == null ? end : Math.min(end, requireNonNull(rows.second).endAt(start, bytes));
  }

  /** Returns the records from one up to another, which hold until the next call. */
  public Composed compose(Given rows, int start, int end) throws IOException {
    given = rows;
    from = start;
    first.load(rows.first, start, end);
    if (second != null) {
      second.load(requireNonNull(rows.second), start, end);
    }
    return records == null ? new Composed(columns(end)) : records.compose(end);
  }

  private Batch columns(int end) throws IOException {
    Batch all = second == null ? first.columns() : first.columns().beside(second.columns());
    if (mark != null) {
      long[] marks = new long[all.size];
      for (int row = 0; row < marks.length; row++) {
        marks[row] = ~(long) given.partners[from + row] >>> 63;
      }
      all = all.beside(Batch.of(Vector.of(marks)));
    }
    if (weight != null) {
      long[] weights = new long[all.size];
      for (int record = from; record < end; record++) {
        weights[record - from] = Double.doubleToRawLongBits(weigh(record));
      }
      all = all.beside(Batch.of(Vector.of(weights)));
    }
    int large = all.firstRowOver(Rows.MAX_ROW_BYTES);
    if (large >= 0) {
      throw tooLarge(from + large, all.bytes(large, large + 1));
    }
    return all;
  }

  private double weigh(int record) throws IOException {
    double earlier =
        firstWeigher.of(first, record)
            * (secondWeigher == null ? 1 : secondWeigher.of(requireNonNull(second), record));
    return given.partners[record] >= 0 ? earlier : earlier / requireNonNull(weight).rate;
  }

  private TenonException tooLarge(int record, long bytes) {
    return badInput(
        "%s would have %,d bytes in the output, and Tenon reads no row over 32 MiB; leave a column"
            + " out%s.",
        given.where.apply(record),
        bytes,
        second == null ? "" : " with --drop, or join without --merge");
  }

  /** Writes the records of a {@link RecordFormat}. */
  private final class Records {
    private final RecordFormat.RecordBuilder builder;
    private final Projector.Part firstPart;
    private final Projector.@Nullable Part secondPart;
    private final Bytes out = new Bytes();
    private final Bytes secondAbsent = new Bytes();
    private final RecordFormat.@Nullable ValueWriter weights;

    /** What ends a negative, and a pair. */
    private final Bytes[] marks = {new Bytes(), new Bytes()};

    /** It is null unless a record is just its first row. */
    private final byte @Nullable [] rowEnd;

    Records(RecordFormat format, Projection one, @Nullable Projection other) {
      builder = format.recordBuilder();
      firstPart = first.to(format);
      secondPart = second == null ? null : second.to(format);
      weights = weight == null ? null : format.valueWriter(List.of(Weigher.column(weight.column)));
      if (other != null) {
        format.valueWriter(other.columns()).appendAbsent(secondAbsent);
      }
      for (int value = 0; mark != null && value < marks.length; value++) {
        format.valueWriter(List.of(markColumn(mark))).append(List.of((long) value), marks[value]);
      }
      boolean verbatim =
          other == null
              && mark == null
              && weight == null
              && one.keepsAll()
              && !one.converts(format);
      rowEnd = verbatim ? format.rowEnd() : null;
    }

    Composed compose(int end) throws IOException {
      int[] starts = new int[end - from + 1];
      out.clear();
      if (rowEnd != null) {
        return copy(first.spans(), rowEnd, starts);
      }
      for (int record = from; record < end; record++) {
        write(record);
        starts[record - from + 1] = out.length;
      }
      return new Composed(out.array, starts);
    }

    /** Rows that need no end and already lie side by side stay where they are. */
    private Composed copy(Spans rows, byte[] ending, int[] starts) {
      int count = starts.length - 1;
      if (ending.length == 0
          && count > 0
          && Arrays.equals(rows.starts, 1, count, rows.ends, 0, count - 1)) {
        starts[0] = rows.starts[0];
        System.arraycopy(rows.ends, 0, starts, 1, count);
        return new Composed(rows.bytes, starts);
      }
      for (int row = 0; row < count; row++) {
        starts[row + 1] = starts[row] + rows.ends[row] - rows.starts[row] + ending.length;
      }
      out.reserve(starts[count]);
      for (int row = 0; row < count; ) {
        int begin = rows.starts[row++];
        while (ending.length == 0 && row < count && rows.starts[row] == rows.ends[row - 1]) {
          row++;
        }
        out.put(rows.bytes, begin, rows.ends[row - 1] - begin);
        for (byte one : ending) {
          out.put(one);
        }
      }
      return new Composed(out.array, starts);
    }

    private void write(int record) throws IOException {
      int start = out.length;
      Bytes parts = builder.begin(out);
      firstPart.append(record, parts);
      if (secondPart != null && requireNonNull(second).has(record)) {
        secondPart.append(record, parts);
      } else {
        parts.put(secondAbsent);
      }
      if (mark != null) {
        parts.put(marks[~given.partners[record] >>> 31]);
      }
      if (weights != null) {
        weights.append(List.of(weigh(record)), parts);
      }
      builder.end(out);
      if (out.length - start > Rows.MAX_ROW_BYTES) {
        throw tooLarge(record, out.length - start);
      }
    }
  }
}
