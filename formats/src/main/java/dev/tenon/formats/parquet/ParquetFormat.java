package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.SplittableRows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parquet. */
public final class ParquetFormat implements ColumnFormat {
  public static final ParquetFormat INSTANCE = new ParquetFormat();
  static final String ARROW_SCHEMA = "ARROW:schema";

  private ParquetFormat() {}

  @Override
  public Format name() {
    return Format.PARQUET;
  }

  /** A CSV's first column may be named PAR1, but no control character follows that. */
  @Override
  public boolean recognises(byte[] head) {
    return new String(head, ISO_8859_1)
        .matches("(?s)PAR1[\\x00-\\x08\\x0e-\\x1f].*|PARE.{0,3}\\x00.*");
  }

  @Override
  public boolean hasHeader() {
    return false;
  }

  @Override
  public boolean hasSchema() {
    return true;
  }

  @Override
  public boolean holdsStructs() {
    return true;
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public SplittableRows open(Opening opening) throws IOException {
    if (!opening.direct()) {
      throw badInput(
          "%s is a Parquet file that was compressed as a whole; unpack it first.",
          opening.file().path());
    }
    opening.window().close();
    return new ParquetRows(opening);
  }

  @Override
  public @Nullable Loss loss(Note.Kind kind, Column column) {
    return (kind == Note.Kind.BEYOND_DOUBLE || kind == Note.Kind.RUINED_AS_DOUBLE)
            && column.contains(field -> field.type() == Column.Type.DOUBLE)
        ? new Loss("a double has 64 bits", kind == Note.Kind.RUINED_AS_DOUBLE)
        : null;
  }

  @Override
  public Column withOrdersOf(Column known, Column other) {
    return Categories.union(known, other);
  }

  @Override
  public Column nullable(Column column) {
    return column
        .withRequired(false)
        .withArrow(column.arrow() == null ? null : ArrowSchemas.withPlainLists(column.arrow()));
  }

  @Override
  public boolean unitsDiffer(Column one, Column other) {
    return one.arrow() != null
        && other.arrow() != null
        && ArrowSchemas.durationsDiffer(one.arrow(), other.arrow());
  }

  @Override
  public BatchWriter writer(OutputStream file, List<Column> columns, Compression compression)
      throws IOException {
    return new ParquetWriter(file, columns, compression, null);
  }

  @Override
  public boolean packsWith(Compression compression) {
    return compression != Compression.ZLIB;
  }
}
