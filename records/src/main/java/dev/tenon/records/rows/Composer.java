package dev.tenon.records.rows;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds output records from one or two projections, and the {@code joined} mark. */
public final class Composer {
  public static final String JOINED = "joined";

  private final RowFormat.RecordBuilder record;
  private final RowFormat.Part first;
  private final RowFormat.@Nullable Part second;
  private final Bytes secondAbsent = new Bytes();

  /** What ends a negative, and a pair. */
  private final Bytes[] marks = {new Bytes(), new Bytes()};

  private final Slice header;

  public Composer(RowFormat format, Projection first, @Nullable Projection second, boolean marked) {
    record = format.recordBuilder();
    this.first = first.to(format);
    this.second = second == null ? null : second.to(format);
    List<String> names = new ArrayList<>(first.names());
    if (second != null) {
      names.addAll(second.names());
      format.valueWriter(second.columns()).appendAbsent(secondAbsent);
    }
    if (marked) {
      names.add(JOINED);
      for (int mark = 0; mark < marks.length; mark++) {
        format
            .valueWriter(List.of(new Column(JOINED, Column.Type.INT64)))
            .append(List.of((long) mark), marks[mark]);
      }
    }
    header = format.header(names);
  }

  /** What each file starts with. */
  public Slice header() {
    return header;
  }

  /** Appends one record. With no second row, the second projection's columns have no values. */
  public void write(Slice firstRow, @Nullable Slice secondRow, boolean pair, Bytes out)
      throws IOException {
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
    record.end(out);
  }
}
