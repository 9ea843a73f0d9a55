package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds output records from one or two projections, and the mark of a match. */
public final class Composer {
  public static final String JOINED = "joined";

  private final RowFormat.RecordBuilder record;
  private final RowFormat.Part first;
  private final RowFormat.@Nullable Part second;
  private final Bytes secondAbsent = new Bytes();
  private final @Nullable Weights weights;

  /** A column of weights, where negatives are kept at this rate. */
  public record Weight(String column, double rate) {}

  private record Weights(
      Weigher first, @Nullable Weigher second, double rate, RowFormat.ValueWriter writer) {
    void append(Slice firstRow, @Nullable Slice secondRow, boolean pair, Bytes out)
        throws IOException {
      double earlier =
          first.of(firstRow) * (second == null || secondRow == null ? 1 : second.of(secondRow));
      writer.append(List.of(pair ? earlier : earlier / rate), out);
    }
  }

  /** What ends a negative, and a pair. */
  private final Bytes[] marks = {new Bytes(), new Bytes()};

  /** The mark is the name of that column, or null for none. */
  public Composer(
      RowFormat format,
      Projection first,
      @Nullable Projection second,
      @Nullable String mark,
      @Nullable Weight weight) {
    weights =
        weight == null
            ? null
            : new Weights(
                new Weigher(first.format(), first.shape()),
                second == null ? null : new Weigher(second.format(), second.shape()),
                weight.rate(),
                format.valueWriter(List.of(Weigher.column(weight.column()))));
    record = format.recordBuilder();
    this.first = first.to(format);
    this.second = second == null ? null : second.to(format);

    if (second != null) {

      format.valueWriter(second.columns()).appendAbsent(secondAbsent);
    }
    if (mark != null) {
      Column column = markColumn(mark);

      for (int value = 0; value < marks.length; value++) {
        format.valueWriter(List.of(column)).append(List.of((long) value), marks[value]);
      }
    }
  }

  public static Column markColumn(String name) {
    return new Column(name, Column.Type.INT32);
  }

  /** Appends one record. With no second row, the second projection's columns have no values. */
  public void write(Slice firstRow, @Nullable Slice secondRow, boolean pair, Bytes out)
      throws IOException {
    int start = out.length;
    Bytes parts = record.begin(out);
    first.append(firstRow, parts);
    if (second != null && secondRow != null) {
      second.append(secondRow, parts);
    } else {
      parts.put(secondAbsent);
    }
    if (marks[0].length > 0) {
      parts.put(marks[pair ? 1 : 0]);
    }
    if (weights != null) {
      weights.append(firstRow, secondRow, pair, parts);
    }
    record.end(out);
    if (out.length - start > Rows.MAX_ROW_BYTES) {
      throw badInput(
          "A row of the output would have %,d bytes, and Tenon reads none over 32 MiB; leave a"
              + " column out with --drop, or join without --merge.",
          out.length - start);
    }
  }
}
