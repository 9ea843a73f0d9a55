package dev.tenon.engine.keys;

import dev.tenon.storage.bytes.Bytes;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.stream.Stream;

/**
 * Writes a file that holds any number of parts side by side, so that a reader can take one part
 * alone.
 *
 * <p>The file is a run of chunks, each of one part. Then comes each part's list of chunks, then one
 * entry of fixed size per part, the last part first. {@link Segment} reads it.
 */
public final class PartsWriter implements Closeable {
  static final int ENTRY_BYTES = 5 * Long.BYTES;

  private final OutputStream out;
  private final Part[] parts;
  private long written;

  /** A part's chunk in hand, and the counts that go into its entry. */
  public static final class Part {
    public final Bytes chunk = new Bytes();
    private final Bytes directory = new Bytes();
    long rows;
    long span;
    long bytes;
  }

  public PartsWriter(OutputStream out, int parts) {
    this.out = new BufferedOutputStream(out, 64 << 10);
    this.parts = Stream.generate(Part::new).limit(parts).toArray(Part[]::new);
  }

  public Part part(int number) {
    return parts[number];
  }

  /** Ends a part's chunk in hand. */
  public void flush(Part part) throws IOException {
    if (part.chunk.length > 0) {
      part.directory.put(
          ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
              .putLong(written)
              .putInt(part.chunk.length)
              .array());
      written += part.chunk.length;
      part.chunk.drainTo(out);
    }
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
            .putLong(part.bytes);
        written += part.directory.length;
        part.directory.drainTo(out);
      }
      out.write(entries.array());
    }
  }
}
