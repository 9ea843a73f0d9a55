package dev.tenon.records.block;

import dev.tenon.api.Block;
import dev.tenon.api.join.Compression;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Writes one side's data files, one after another, and measures what reaches the disk. */
public final class DataFile implements Closeable {
  private static final int FLUSH_BYTES = 128 << 10;

  /** Rows are appended here. */
  public final Bytes buffer = new Bytes(FLUSH_BYTES + 4096);

  private final Storage storage;
  private final Compression compression;
  private final CRC32 crc = new CRC32();
  private OutputStream out = OutputStream.nullOutputStream();
  private Path path = Path.of("");
  private long flushed;

  public DataFile(Storage storage, Compression compression) {
    this.storage = storage;
    this.compression = compression;
  }

  public void open(Path path) throws IOException {
    this.path = path;
    flushed = 0;
    crc.reset();
    OutputStream file = new CheckedOutputStream(storage.create(path), crc);
    out =
        switch (compression) {
          case NONE -> file;
          case GZIP -> new GZIPOutputStream(file, 1 << 16);
          case ZLIB -> new DeflaterOutputStream(new BufferedOutputStream(file, 1 << 16));
        };
  }

  /** Call after each row. Returns the file's size so far, before compression. */
  public long rowAdded() throws IOException {
    if (buffer.length >= FLUSH_BYTES) {
      flushed += buffer.length;
      buffer.drainTo(out);
    }
    return flushed + buffer.length;
  }

  public Block.Data finish() throws IOException {
    buffer.drainTo(out);
    out.close();
    return new Block.Data(storage.describe(path).size(), crc.getValue());
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
