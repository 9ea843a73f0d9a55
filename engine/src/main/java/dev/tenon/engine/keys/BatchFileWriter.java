package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Writes batches to a scratch file, in {@link PartsWriter parts}. Each chunk is some whole batches
 * and then the complement of its CRC-32C, which tells it from a chunk of {@link RowWiseKeys}.
 */
public final class BatchFileWriter implements Closeable {
  private static final int MAX_CHUNK = 1 << 20;
  private static final int MIN_CHUNK = 4 << 10;

  private final PartsWriter file;
  private final int parts;
  private final int chunkBytes;

  /** The buffers of all parts together take about this much memory. */
  public BatchFileWriter(OutputStream out, int parts, long memory) {
    file = new PartsWriter(out, parts);
    this.parts = parts;
    chunkBytes = (int) Math.max(MIN_CHUNK, Math.min(MAX_CHUNK, memory / Math.max(1, parts)));
  }

  public void add(int part, Keyed rows) throws IOException {
    add(part, rows.toBatch());
  }

  public void add(int number, Batch rows) throws IOException {
    PartsWriter.Part part = file.part(number);
    rows.inPieces(
        chunkBytes,
        piece -> {
          if (part.chunk.length + piece.bytes(0, piece.size) > chunkBytes) {
            flush(part);
          }
          part.bytes += BatchBytes.write(piece, part.chunk);
          part.rows += piece.size;
          if (part.chunk.length >= chunkBytes) {
            flush(part);
          }
        });
  }

  /** Sends each row to the part of its own number, counted from a first one. */
  public void add(int first, int[] numbers, Keyed rows) throws IOException {
    int[] counts = new int[parts - first];
    for (int number : numbers) {
      counts[number]++;
    }
    Batch all = rows.toBatch();
    if (rows.size > 0 && counts[numbers[0]] == rows.size) {
      add(first + numbers[0], all);
      return;
    }
    int[][] members = new int[counts.length][];
    Arrays.setAll(members, number -> new int[counts[number]]);
    for (int row = numbers.length - 1; row >= 0; row--) {
      members[numbers[row]][--counts[numbers[row]]] = row;
    }
    for (int number = 0; number < members.length; number++) {
      if (members[number].length > 0) {
        add(first + number, all.pick(members[number]));
      }
    }
  }

  /** Gives a part of a key file the counts that its {@link Segment} is to have. */
  void describe(int part, long span, long keyBytes) {
    file.part(part).span = span;
    file.part(part).bytes = keyBytes;
  }

  private void flush(PartsWriter.Part part) throws IOException {
    if (part.chunk.length > 0) {
      CRC32C crc = new CRC32C();
      crc.update(part.chunk.array, 0, part.chunk.length);
      part.chunk.put(ByteBuffer.allocate(Integer.BYTES).putInt(~(int) crc.getValue()).array());
      file.flush(part);
      if (part.chunk.array.length > 4 * MAX_CHUNK) {
        // A few huge rows must not leave every part with a huge buffer.
        part.chunk.array = new byte[0];
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      for (int number = 0; number < parts; number++) {
        flush(file.part(number));
      }
    }
  }
}
