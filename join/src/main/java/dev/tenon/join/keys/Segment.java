package dev.tenon.join.keys;

import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One part of one key file.
 *
 * @param base what is added to its rows' indices, since the files before it count too
 * @param span how many indices it takes, those of invalid rows included
 */
public record Segment(
    Path file, List<Chunk> chunks, long base, long rows, long span, long keyBytes) {
  record Chunk(long offset, int length) {}

  public static Segment read(Storage storage, Path file, int part, long base) throws IOException {
    ByteBuffer entry =
        range(
            storage,
            file,
            storage.describe(file).size() - (part + 1L) * KeyWriter.ENTRY_BYTES,
            KeyWriter.ENTRY_BYTES);
    ByteBuffer directory = range(storage, file, entry.getLong(), (int) entry.getLong());
    List<Chunk> chunks = new ArrayList<>();
    while (directory.hasRemaining()) {
      chunks.add(new Chunk(directory.getLong(), directory.getInt()));
    }
    return new Segment(file, chunks, base, entry.getLong(), entry.getLong(), entry.getLong());
  }

  private static ByteBuffer range(Storage storage, Path file, long offset, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    storage.read(file, offset, bytes, length);
    return ByteBuffer.wrap(bytes);
  }
}
