package dev.tenon.formats.parquet;

import dev.tenon.api.join.Compression;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.storage.bytes.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** Writes small files, and gives them the footers that other programs write. */
final class ParquetFiles {
  private ParquetFiles() {}

  static Path write(Path file, List<Column> columns, List<? extends List<?>> rows)
      throws IOException {
    return write(file, columns, rows, Compression.SNAPPY);
  }

  static Path write(
      Path file, List<Column> columns, List<? extends List<?>> rows, Compression compression)
      throws IOException {
    try (ColumnFormat.BatchWriter out =
        ParquetFormat.INSTANCE.writer(Files.newOutputStream(file), columns, compression)) {
      for (List<?> row : rows) {
        out.write(ColumnsBuilder.row(columns, row));
      }
    }
    return file;
  }

  static int footerStart(byte[] file) {
    return file.length - 8 - (int) Bytes.INT.get(file, file.length - 8);
  }

  static FileMetaData footer(Path file) throws IOException {
    byte[] all = Files.readAllBytes(file);
    return Util.readFileMetaData(new ByteArrayInputStream(all, footerStart(all), all.length));
  }

  static Path changeFooter(Path file, Consumer<FileMetaData> change) throws IOException {
    byte[] all = Files.readAllBytes(file);
    FileMetaData footer = footer(file);
    change.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(all, 0, footerStart(all));
    Util.writeFileMetaData(footer, out);
    Bytes.INT.set(all, all.length - 8, out.size() - footerStart(all));
    out.write(all, all.length - 8, 8);
    return Files.write(file, out.toByteArray());
  }
}
