package dev.tenon.engine.scan;

import dev.tenon.engine.keys.PartsWriter;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** Writes the rows that a scan copies: in one stream as they come or, shuffled, in parts. */
final class CopiesWriter implements Closeable {
  private static final int STREAM_BUFFER = 256 << 10;
  private static final int LEAST_CHUNK = 4 << 10;
  private static final int LARGEST_CHUNK = 4 << 20;

  final List<Path> files = new ArrayList<>();

  private final List<PartsWriter> shuffled = new ArrayList<>();
  private final int partsPerFile;
  private final int chunkBytes;
  private final long[] copied;
  private final Bytes buffer = new Bytes();
  private OutputStream stream = OutputStream.nullOutputStream();

  /**
   * So that a partition needs one read for each scan, a part has one chunk if the memory allows.
   */
  CopiesWriter(Scratch.Staging staging, Spread spread, long expectedBytes, long memory)
      throws IOException {
    partsPerFile = spread.partsPerFile();
    copied = new long[spread.shuffled() ? spread.rowParts() : 1];
    chunkBytes =
        (int)
            Math.max(
                LEAST_CHUNK,
                Math.min(
                    LARGEST_CHUNK,
                    Math.min(expectedBytes + expectedBytes / 8, memory / 2) / spread.rowParts()));
    for (int file = 0; file < spread.rowFiles(); file++) {
      files.add(staging.newFile());
      OutputStream out = staging.storage().create(files.get(file));
      if (spread.shuffled()) {
        shuffled.add(new PartsWriter(out, partsPerFile));
      } else {
        stream = out;
      }
    }
  }

  /** Returns the row's offset in the stream, or among the rows of its part. */
  long add(int part, Slice row) throws IOException {
    if (shuffled.isEmpty()) {
      if (buffer.put(row).length >= STREAM_BUFFER) {
        buffer.drainTo(stream);
      }
      copied[0] += row.length;
      return copied[0] - row.length;
    }
    PartsWriter file = shuffled.get(part / partsPerFile);
    PartsWriter.Part own = file.part(part % partsPerFile);
    if (own.chunk.length + row.length > chunkBytes) {
      file.flush(own);
    }
    if (own.chunk.length == 0) {
      own.chunk.reserve(chunkBytes);
    }
    own.chunk.put(row);
    copied[part] += row.length;
    return copied[part] - row.length;
  }

  @Override
  public void close() throws IOException {
    try (OutputStream out = stream) {
      buffer.drainTo(out);
    } finally {
      IOUtils.close(shuffled.toArray(Closeable[]::new));
    }
  }
}
