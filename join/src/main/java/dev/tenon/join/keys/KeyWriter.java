package dev.tenon.join.keys;

import dev.tenon.records.Bytes;
import dev.tenon.records.Slice;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Writes a key file, which holds any number of parts side by side.
 *
 * <p>The file is a run of chunks, each of one part and ending in its CRC-32C, in which a row's
 * numbers are differences from the row before. Then comes each part's list of chunks, then one
 * entry of fixed size per part, the last part first.
 */
public final class KeyWriter implements Closeable {
  static final int ENTRY_BYTES = 5 * Long.BYTES;
  private static final int ROW_VARINTS = 9;
  private static final int MAX_CHUNK = 256 << 10;
  private static final int MIN_CHUNK = 4 << 10;

  private final OutputStream out;
  private final Part[] parts;
  private final int chunkBytes;
  private final CRC32C crc = new CRC32C();
  private long written;

  private static final class Part {
    final Bytes chunk = new Bytes();
    final Bytes directory = new Bytes();
    KeyRow last = new KeyRow();
    long rows;
    long span;
    long keyBytes;
  }

  /** The buffers of all parts together take about this much memory. */
  public KeyWriter(OutputStream out, int parts, long memory) {
    this.out = new BufferedOutputStream(out, 64 << 10);
    this.parts = Stream.generate(Part::new).limit(parts).toArray(Part[]::new);
    chunkBytes = (int) Math.max(MIN_CHUNK, Math.min(MAX_CHUNK, memory / parts));
  }

  /** The index that follows the part's last row. */
  public long span(int part) {
    return parts[part].span;
  }

  /** Spends an index on a row that cannot be used. */
  public void skip(int part) {
    parts[part].span++;
  }

  public void add(int number, KeyRow row) throws IOException {
    Part part = parts[number];
    KeyRow last = part.last;
    Bytes chunk = part.chunk;
    chunk.reserve(row.key.length + row.tags.length + ROW_VARINTS * Bytes.MAX_VARINT);
    byte[] to = chunk.array;
    int at = putSized(to, chunk.length, row.key);
    at = putSized(to, at, row.tags);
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
    if (part.chunk.length >= chunkBytes) {
      flush(part);
    }
  }

  private static int putSized(byte[] to, int from, Slice bytes) {
    int at = Bytes.putVarint(to, from, bytes.length);
    if (bytes.length > 0) {
      System.arraycopy(bytes.array, bytes.offset, to, at, bytes.length);
    }
    return at + bytes.length;
  }

  private static int putDifference(byte[] to, int at, long difference) {
    return Bytes.putVarint(to, at, difference << 1 ^ difference >> 63);
  }

  private void flush(Part part) throws IOException {
    if (part.chunk.length == 0) {
      return;
    }
    crc.reset();
    crc.update(part.chunk.array, 0, part.chunk.length);
    part.chunk.put(ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
    part.directory.put(
        ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
            .putLong(written)
            .putInt(part.chunk.length)
            .array());
    written += part.chunk.length;
    part.chunk.drainTo(out);
    part.last = new KeyRow();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      for (Part part : parts) {
        flush(part);
      }
      ByteBuffer entries = ByteBuffer.allocate(parts.length * ENTRY_BYTES);
      for (int number = parts.length - 1; number >= 0; number--) {
        Part part = parts[number];
        entries
            .putLong(written)
            .putLong(part.directory.length)
            .putLong(part.rows)
            .putLong(part.span)
            .putLong(part.keyBytes);
        written += part.directory.length;
        part.directory.drainTo(out);
      }
      out.write(entries.array());
    }
  }
}
