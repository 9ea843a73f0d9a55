package dev.tenon.formats.rows;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.batch.Batch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A format of files. Between files of one format a row is copied unparsed. Between two, it passes
 * as plain values, so each format needs one reader and one writer of those.
 */
public interface RowFormat {
  /** The name that users and stored files know it by. */
  Format name();

  /** Whether a file that starts with these bytes, once unpacked, may be of this format. */
  boolean recognises(byte[] head);

  /**
   * True for text under a header that people write: all rows have its columns, cells have no types,
   * and a name's case does not count.
   */
  boolean hasHeader();

  /** Whether all rows of a file have the same columns, which it states. */
  default boolean hasSchema() {
    return hasHeader();
  }

  /** Whether it holds a struct as such, so that its fields can be read again by name. */
  default boolean holdsStructs() {
    return false;
  }

  /**
   * Whether it is stored by columns: it is read at random, packs its own pages, and is what other
   * programs take as a table.
   */
  default boolean isColumnar() {
    return false;
  }

  /** Whether {@code --encoding} applies. */
  boolean isText();

  SplittableRows open(Opening opening) throws IOException;

  /** The type of a surveyed column whose values have two types, of which neither is the wider. */
  default Column settle(Column one, Column other) {
    return new Column(one.name(), Column.Type.TEXT);
  }

  /** Why it cannot be given a column of another format, as a phrase, or null. */
  default @Nullable String refusal(Column column) {
    return null;
  }

  /** What it does to a value that a survey has noted in such a column; null if it holds it. */
  @Nullable Loss loss(Note.Kind kind, Column column);

  /** A column of several files, with the order that one more file gives to its categories. */
  default Column withOrdersOf(Column known, Column other) {
    return known;
  }

  /** The column as it is written where rows may lack it. */
  default Column nullable(Column column) {
    return column.withRequired(false);
  }

  /** Whether two files count in different units in a column, which their types do not show. */
  default boolean unitsDiffer(Column one, Column other) {
    return false;
  }

  /** Takes the header and then whole rows, and writes them as a file. */
  default OutputStream writer(OutputStream file, List<Column> columns, Compression compression)
      throws IOException {
    return switch (compression) {
      case NONE -> file;
      case GZIP -> new GZIPOutputStream(file, 1 << 16);
      case ZLIB -> new DeflaterOutputStream(new BufferedOutputStream(file, 1 << 16));
      case ZSTD ->
          ZstdCompressorOutputStream.builder().setOutputStream(file).setChecksum(true).get();
      case SNAPPY -> throw new IllegalArgumentException("Snappy is for Parquet.");
    };
  }

  /** The {@link #writer} of a format that {@link #isColumnar is columnar} is also one of these. */
  interface BatchWriter {
    /** Returns the rows' {@link Batch#bytes size}. */
    long write(Batch batch) throws IOException;
  }

  /** Whether {@link #writer} takes it. */
  default boolean packsWith(Compression compression) {
    return compression != Compression.SNAPPY;
  }

  /** A value that a format cannot hold, and whether that ends the job. */
  record Loss(String phrase, boolean refused) {}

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

  /** A name as the others spell it, if it is among them. */
  default String spelling(List<String> names, String name) {
    int at = find(names, name);
    return at < 0 ? name : names.get(at);
  }

  /** What follows a row in a file. */
  byte[] rowEnd();

  /** What a file of these columns starts with. */
  default Slice header(List<String> names) {
    return new Slice();
  }

  /** A row of this shape with only these values, as far as the shape has room for them. */
  default void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    Cast cast = new Cast(InputSpec.USUAL);
    List<@Nullable Object> row = new ArrayList<>();
    for (Column column : shape.columns()) {
      Slice text = values.get(column.name());
      try {
        row.add(
            text == null || text.length == 0
                ? null
                : cast.to(
                    column,
                    ByteString.copyFrom(text.array, text.offset, text.length).isValidUtf8()
                        ? new Untyped(text.toString())
                        : ByteString.copyFrom(text.array, text.offset, text.length)));
      } catch (Cast.Misfit e) {
        row.add(null);
      }
    }
    RecordBuilder record = recordBuilder();
    valueWriter(shape.columns()).append(row, record.begin(out));
    record.end(out);
    out.length -= rowEnd().length;
  }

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

  /** Takes values that have been {@link Cast} to their columns. */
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
