package dev.tenon.engine.keys;

import dev.tenon.formats.batch.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.Stream;

/** Writes a key file, which is a {@link BatchFileWriter file of batches} of {@link RowKeys}. */
public final class KeyWriter implements Closeable {
  /** Fewer rows than this are first put together with others. */
  private static final int FEW_ROWS = 256;

  private static final int MOST_HELD_BYTES = 256 << 10;
  private static final int LEAST_HELD_BYTES = 4 << 10;

  private final BatchFileWriter file;
  private final RowKeysBuilder[] held;
  private final long[] spans;
  private final long[] keyBytes;
  private final long heldBytes;

  /** The buffers of all parts together take about this much memory. */
  public KeyWriter(OutputStream out, int parts, long memory) {
    file = new BatchFileWriter(out, parts, Math.min(memory / 2, (long) parts * MOST_HELD_BYTES));
    held = Stream.generate(RowKeysBuilder::new).limit(parts).toArray(RowKeysBuilder[]::new);
    spans = new long[parts];
    keyBytes = new long[parts];
    // A batch that is larger than a chunk would have to be cut, and so copied.
    heldBytes = Math.max(LEAST_HELD_BYTES, Math.min(MOST_HELD_BYTES, memory / 2 / parts)) / 2;
  }

  /** Returns the index that follows the part's last row. */
  public long span(int part) {
    return spans[part];
  }

  /** Spends the indices before this one on rows that cannot be used. */
  public void skipTo(int part, long index) {
    spans[part] = Math.max(spans[part], index);
  }

  /** Adds rows under their own indices. */
  public void add(int part, RowKeys rows) throws IOException {
    if (rows.size >= FEW_ROWS) {
      flush(part);
      write(part, rows);
      spans[part] = rows.indices[rows.size - 1] + 1;
      return;
    }
    for (int row = 0; row < rows.size; row++) {
      add(part, rows, row);
    }
  }

  public void add(int part, RowKeys rows, int row) throws IOException {
    spans[part] = rows.indices[row];
    append(part, rows, row);
  }

  /** Adds rows under the part's next indices. */
  public void append(int part, RowKeys rows) throws IOException {
    for (int row = 0; row < rows.size; row++) {
      append(part, rows, row);
    }
  }

  public void append(int part, RowKeys rows, int row) throws IOException {
    held[part].add(rows, row, spans[part]++);
    if (held[part].bytes() >= heldBytes) {
      flush(part);
    }
  }

  private void flush(int part) throws IOException {
    if (held[part].size() > 0) {
      write(part, held[part].take());
    }
  }

  private void write(int part, RowKeys rows) throws IOException {
    keyBytes[part] += Batch.of(rows.keys).bytes(0, rows.size);
    file.add(part, rows.toKeyed());
  }

  @Override
  public void close() throws IOException {
    try (file) {
      for (int part = 0; part < held.length; part++) {
        flush(part);
        file.describe(part, spans[part], keyBytes[part]);
      }
    }
  }
}
