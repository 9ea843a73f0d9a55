package dev.tenon.engine.keys;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Writes a key file, in {@link PartsWriter parts}. Each chunk ends in its CRC-32C, and within it a
 * row's numbers are differences from the row before.
 */
public final class KeyWriter implements Closeable {
  private static final int ROW_VARINTS = 9;
  private static final int MAX_CHUNK = 256 << 10;
  private static final int MIN_CHUNK = 4 << 10;

  private final PartsWriter file;
  private final KeyRow[] lastRows;
  private final int chunkBytes;
  private final CRC32C crc = new CRC32C();

  /** The buffers of all parts together take about this much memory. */
  public KeyWriter(OutputStream out, int parts, long memory) {
    file = new PartsWriter(out, parts);
    lastRows = Stream.generate(KeyRow::new).limit(parts).toArray(KeyRow[]::new);
    chunkBytes = (int) Math.max(MIN_CHUNK, Math.min(MAX_CHUNK, memory / parts));
  }

  /** The index that follows the part's last row. */
  public long span(int part) {
    return file.part(part).span;
  }

  /** Spends an index on a row that cannot be used. */
  public void skip(int part) {
    file.part(part).span++;
  }

  public void add(int number, KeyRow row) throws IOException {
    PartsWriter.Part part = file.part(number);
    KeyRow last = lastRows[number];
    Bytes chunk = part.chunk;
    chunk.reserve(row.key.length + row.tags.length + ROW_VARINTS * Bytes.MAX_VARINT);
    byte[] to = chunk.array;
    // Few times have nanoseconds, and above the key's length they take no room in the others.
    int at = putSized(to, chunk.length, row.key, row.nanos);
    at = putSized(to, at, row.tags, 0);
    at = Bytes.putVarint(to, at, row.extent());
    at = putDifference(to, at, row.index - last.index);
    at = putDifference(to, at, row.origin - last.origin);
    at = putDifference(to, at, row.location - last.location);
    at = putDifference(to, at, row.stamp - last.stamp);
    at = putDifference(to, at, row.micros - last.micros);
    chunk.length = putDifference(to, at, row.partner - last.partner);
    last.copyNumbers(row);
    part.rows++;
    part.span = row.index + 1;
    part.keyBytes += row.key.length;
    if (chunk.length >= chunkBytes) {
      flush(number);
    }
  }

  private static int putSized(byte[] to, int from, Slice bytes, long above) {
    int at = Bytes.putVarint(to, from, (above << Integer.SIZE) | bytes.length);
    if (bytes.length > 0) {
      System.arraycopy(bytes.array, bytes.offset, to, at, bytes.length);
    }
    return at + bytes.length;
  }

  private static int putDifference(byte[] to, int at, long difference) {
    return Bytes.putVarint(to, at, difference << 1 ^ difference >> 63);
  }

  private void flush(int number) throws IOException {
    PartsWriter.Part part = file.part(number);
    if (part.chunk.length == 0) {
      return;
    }
    crc.reset();
    crc.update(part.chunk.array, 0, part.chunk.length);
    part.chunk.put(ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
    file.flush(part);
    lastRows[number] = new KeyRow();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      for (int number = 0; number < lastRows.length; number++) {
        flush(number);
      }
    }
  }
}
