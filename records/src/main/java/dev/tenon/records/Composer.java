package dev.tenon.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.Format;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Features;

/** Builds output records from one or two projections, and the {@code joined} mark. */
public final class Composer {
  public static final String JOINED = "joined";

  private final Format format;
  private final Projection first;
  private final @Nullable Projection second;

  /** What ends a negative, and a pair. */
  private final byte[][] marks = {{}, {}};

  private final Bytes header = new Bytes();
  private final Bytes entries = new Bytes();
  private final CRC32C crc = new CRC32C();

  public Composer(Format format, Projection first, @Nullable Projection second, boolean marked) {
    this.format = format;
    this.first = first;
    this.second = second;
    for (int mark = 0; marked && mark < marks.length; mark++) {
      marks[mark] =
          format == Format.CSV
              ? (mark + ",").getBytes(UTF_8)
              : Features.newBuilder()
                  .putFeature(
                      JOINED, Examples.feature(Column.Type.INT64, new Bytes().putDecimal(mark)))
                  .build()
                  .toByteArray();
    }
    if (format == Format.CSV) {
      Stream.of(
              first.names(),
              second == null ? List.<String>of() : second.names(),
              marked ? List.of(JOINED) : List.<String>of())
          .flatMap(List::stream)
          .forEach(name -> Csv.putCell(name, header));
      Csv.endRow(header);
    }
  }

  /** What each file starts with. */
  public Slice header() {
    return header;
  }

  /** Appends one record. With no second row, the second projection's columns have no values. */
  public void write(Slice firstRow, @Nullable Slice secondRow, boolean pair, Bytes out)
      throws IOException {
    Bytes parts = format == Format.CSV ? out : entries.clear();
    first.append(firstRow, parts);
    if (second != null) {
      if (secondRow == null) {
        second.appendBlank(parts);
      } else {
        second.append(secondRow, parts);
      }
    }
    parts.put(marks[pair ? 1 : 0]);
    if (format == Format.CSV) {
      Csv.endRow(out);
    } else {
      int begin = TfRecord.begin(out);
      TfRecord.end(out.put(Wire.FIELD_1).putVarint(entries.length).put(entries), begin, crc);
    }
  }
}
