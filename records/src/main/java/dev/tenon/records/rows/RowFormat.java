package dev.tenon.records.rows;

import dev.tenon.api.join.Format;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A format whose rows lie one after another. Between files of one format a row is copied unparsed.
 * Between two, it passes as plain values, so each format needs one reader and one writer of those.
 */
public interface RowFormat {
  /** The name that users and stored files know it by. */
  Format name();

  /** Whether a file that starts with these bytes, once unpacked, may be of this format. */
  boolean recognises(byte[] head);

  /**
   * True for text under a header that people write: all rows have its columns, cells have no types,
   * and a name's case does not count. Otherwise each row names and types its own.
   */
  boolean hasHeader();

  /** Text has been made UTF-8. {@code direct} is as in {@link SplittableRows}. */
  SplittableRows open(Window in, Path file, Reading reading, boolean direct) throws IOException;

  /** The place of a name among others, or -1. An exact spelling goes first. */
  default int find(List<String> names, String name) {
    int exact = names.indexOf(name);
    return exact >= 0 || !hasHeader()
        ? exact
        : IntStream.range(0, names.size())
            .filter(at -> names.get(at).strip().equalsIgnoreCase(name.strip()))
            .findFirst()
            .orElse(-1);
  }

  /** What follows a row in a file. */
  byte[] rowEnd();

  /** What a file of these columns starts with. */
  Slice header(List<String> names);

  /** A row of this shape with only these values, as far as the shape has room for them. */
  void makeRow(Shape shape, Map<String, Slice> values, Bytes out);

  /** Takes the kept columns out of a row of this format, unparsed. */
  Part copier(Projection projection);

  ValueReader valueReader(Shape shape);

  ValueWriter valueWriter(List<Column> columns);

  RecordBuilder recordBuilder();

  /** Writes what one input gives to a record. */
  interface Part {
    void append(Slice row, Bytes out) throws IOException;
  }

  /** Gives a row's {@link Values}, in the order of its shape. */
  interface ValueReader {
    List<@Nullable Object> read(Slice row) throws IOException;
  }

  interface ValueWriter {
    void append(List<@Nullable Object> values, Bytes out);

    /** For an input that has no row in this record. */
    void appendAbsent(Bytes out);
  }

  /** Makes one record out of parts. */
  interface RecordBuilder {
    /** Returns where the parts go. */
    Bytes begin(Bytes out);

    void end(Bytes out);
  }
}
