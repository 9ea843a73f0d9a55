package dev.tenon.formats.block;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes one side's data files, one after another, and measures what reaches the disk. */
public final class DataFile implements Closeable {
  private static final int FLUSH_BYTES = 128 << 10;

  private final Bytes buffer = new Bytes();
  private final Storage storage;

  private final CRC32 crc = new CRC32();
  private OutputStream out = OutputStream.nullOutputStream();
  private CountingOutputStream file = new CountingOutputStream(out);
  private Path path = Path.of("");
  private long size;
  private boolean compressed;
  private ColumnFormat.@Nullable BatchWriter batches;

  /**
   * What a data file is to be.
   *
   * @param writers takes the place of the format's own, for a file of columns
   */
  public record Form(
      RowFormat format, List<Column> columns, Compression compression, @Nullable Writers writers) {
    public Form(RowFormat format, List<Column> columns, Compression compression) {
      this(format, columns, compression, null);
    }
  }

  /** As {@link ColumnFormat#writer}. */
  public interface Writers {
    ColumnFormat.BatchWriter open(OutputStream file, List<Column> columns, Compression compression)
        throws IOException;
  }

  public DataFile(Storage storage) {
    this.storage = storage;
  }

  /** Begins a file, with its header. */
  public void open(Path path, Form form) throws IOException {
    this.path = path;
    size = 0;
    buffer.clear();
    compressed = form.compression() != Compression.NONE;
    crc.reset();
    file = new CountingOutputStream(new CheckedOutputStream(storage.create(path), crc));
    if (form.format() instanceof RecordFormat records) {
      batches = null;
      out = records.writer(file, form.compression());
      write(records.header(form.columns().stream().map(Column::name).toList()));
    } else {
      Writers writers =
          form.writers() != null ? form.writers() : ((ColumnFormat) form.format())::writer;
      batches = writers.open(file, form.columns(), form.compression());
    }
  }

  /** Returns the file's size so far, before compression. */
  public long size() {
    return size;
  }

  /**
   * Returns the end of the records from one on with which the file first has so many bytes, or of
   * all.
   */
  public int endAt(Composed records, int from, long bytes) {
    return records.endAt(from, bytes - size);
  }

  /** Takes the records from one up to another. */
  public void write(Composed records, int from, int to) throws IOException {
    if (records.columns != null) {
      size += requireNonNull(batches).write(records.columns.slice(from, to));
    } else {
      write(
          Slice.of(records.bytes, records.starts[from], records.starts[to] - records.starts[from]));
    }
  }

  /** Takes whole rows of a {@link RecordFormat}. */
  public void write(Slice rows) throws IOException {
    size += rows.length;
    if (!compressed && rows.length >= FLUSH_BYTES / 2) {
      buffer.drainTo(out);
      out.write(rows.array, rows.offset, rows.length);
      return;
    }
    // A compressor's output may depend on the pieces that it is given, so those have a fixed size.
    for (int at = 0, count; at < rows.length; at += count) {
      count = Math.min(rows.length - at, FLUSH_BYTES - buffer.length);
      buffer.put(rows.array, rows.offset + at, count);
      if (buffer.length == FLUSH_BYTES) {
        buffer.drainTo(out);
      }
    }
  }

  public Block.Data finish() throws IOException {
    if (batches != null) {
      batches.close();
    } else {
      buffer.drainTo(out);
      out.close();
    }
    return new Block.Data(file.getByteCount(), crc.getValue());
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
