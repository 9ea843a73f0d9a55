package dev.tenon.formats.block;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.formats.rows.RecordFormat;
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
import org.jspecify.annotations.Nullable;

/** Writes one side's data files, one after another, and measures what reaches the disk. */
public final class DataFile implements Closeable {
  private static final int FLUSH_BYTES = 128 << 10;

  /** The rows of a {@link RecordFormat} are appended here. */
  public final Bytes buffer = new Bytes(FLUSH_BYTES + 4096);

  private final Storage storage;

  private final CRC32 crc = new CRC32();
  private OutputStream out = OutputStream.nullOutputStream();
  private OutputStream file = out;
  private Path path = Path.of("");
  private long flushed;
  private ColumnFormat.@Nullable BatchWriter batches;

  // These rows of a batch have been added one by one, and are written together.
  private @Nullable Batch held;
  private int heldFrom;
  private int heldTo;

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
    flushed = 0;
    held = null;
    crc.reset();
    file = new CheckedOutputStream(storage.create(path), crc);
    if (form.format() instanceof RecordFormat records) {
      batches = null;
      out = records.writer(file, form.compression());
      buffer.put(records.header(form.columns().stream().map(Column::name).toList()));
    } else {
      Writers writers =
          form.writers() != null ? form.writers() : ((ColumnFormat) form.format())::writer;
      batches = writers.open(file, form.columns(), form.compression());
    }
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
    writeHeld();
    flushed += requireNonNull(batches).write(batch);
    return flushed;
  }

  /** Takes one row for a file of columns. */
  public void add(Batch batch, int row) throws IOException {
    if (!batch.equals(held) || row != heldTo) {
      writeHeld();
      held = batch;
      heldFrom = row;
    }
    heldTo = row + 1;
    flushed += batch.bytes(row, row + 1);
  }

  private void writeHeld() throws IOException {
    if (held != null) {
      requireNonNull(batches).write(held.slice(heldFrom, heldTo));
      held = null;
    }
  }

  public Block.Data finish() throws IOException {
    if (batches != null) {
      writeHeld();
      batches.close();
    } else {
      buffer.drainTo(out);
      out.close();
    }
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
