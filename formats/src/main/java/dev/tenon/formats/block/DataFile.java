package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/** Writes one side's data files, one after another, and measures what reaches the disk. */
public final class DataFile implements Closeable {
  private static final int FLUSH_BYTES = 128 << 10;

  /** Rows are appended here. */
  public final Bytes buffer = new Bytes(FLUSH_BYTES + 4096);

  private final Storage storage;

  private final CRC32 crc = new CRC32();
  private OutputStream out = OutputStream.nullOutputStream();
  private OutputStream file = out;
  private Path path = Path.of("");
  private long flushed;

  /** What a data file is to be. */
  public record Form(
      RowFormat format, List<Column> columns, Compression compression, Writers writers) {
    public Form(RowFormat format, List<Column> columns, Compression compression) {
      this(format, columns, compression, format::writer);
    }
  }

  /** As {@link RowFormat#writer}. */
  public interface Writers {
    OutputStream open(OutputStream file, List<Column> columns, Compression compression)
        throws IOException;
  }

  public DataFile(Storage storage) {
    this.storage = storage;
  }

  /** Begins a file, with its header. */
  public void open(Path path, Form form) throws IOException {
    this.path = path;
    flushed = 0;
    crc.reset();
    file = new CheckedOutputStream(storage.create(path), crc);
    out = form.writers().open(file, form.columns(), form.compression());
    buffer.put(form.format().header(form.columns().stream().map(Column::name).toList()));
  }

  /** Call after each row. Returns the file's size so far, before compression. */
  public long rowAdded() throws IOException {
    if (buffer.length >= FLUSH_BYTES) {
      flushed += buffer.length;
      buffer.drainTo(out);
    }
    return flushed + buffer.length;
  }

  /**
   * Takes rows for a file of columns, and returns the file's size so far as {@link #rowAdded} does.
   */
  long write(Batch batch) throws IOException {
    flushed += ((RowFormat.BatchWriter) out).write(batch);
    return flushed;
  }

  public Block.Data finish() throws IOException {
    buffer.drainTo(out);
    out.close();
    return new Block.Data(storage.describe(path).size(), crc.getValue());
  }

  Path path() {
    return path;
  }

  /** Abandons the file in hand, without the work of ending it. */
  @Override
  public void close() throws IOException {
    file.close();
  }
}
