package dev.tenon.formats.rows;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.InputSpec;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A format whose rows lie one after another. Between files of one such format a row is copied
 * unparsed. Otherwise it passes as plain values, so each format needs one reader and one writer of
 * those.
 */
public interface RecordFormat extends RowFormat {
  /** Takes the header and then whole rows, and writes them as a file. */
  default OutputStream writer(OutputStream file, Compression compression) throws IOException {
    return switch (compression) {
      case NONE -> file;
      case GZIP -> new GZIPOutputStream(file, 1 << 16);
      case ZLIB -> new DeflaterOutputStream(new BufferedOutputStream(file, 1 << 16));
      case ZSTD ->
          ZstdCompressorOutputStream.builder().setOutputStream(file).setChecksum(true).get();
      case SNAPPY -> throw new IllegalArgumentException("Snappy is for Parquet.");
    };
  }

  /** What follows a row in a file. */
  byte[] rowEnd();

  /** What a file of these columns starts with. */
  default Slice header(List<String> names) {
    return new Slice();
  }

  /** A row of this shape with only these values, as far as the shape has room for them. */
  default void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    RecordBuilder record = recordBuilder();
    valueWriter(shape.columns())
        .append(new Cast(InputSpec.USUAL).row(shape.columns(), values), record.begin(out));
    record.end(out);
    out.length -= rowEnd().length;
  }

  /** Takes the kept columns out of a row of this format, unparsed. */
  Part copier(Projection projection);

  ValueReader valueReader(Shape shape);

  /** Returns null unless its values are {@link Untyped}. */
  default @Nullable RowCells cells(Shape shape) {
    return null;
  }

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

  /**
   * The cells of one row after another, in the order of their shape. A slice holds until the next
   * call.
   */
  interface RowCells {
    void load(Slice row) throws IOException;

    /** Returns the bytes of {@link Untyped#text}, which are empty for a null. */
    Slice text(int column);

    /** Returns the bytes of {@link Untyped#withSpaces}. */
    Slice withSpaces(int column);

    @Nullable Untyped get(int column);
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
