package dev.tenon.join.keys;

import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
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
    try (FileChannel channel = storage.open(file)) {
      ByteBuffer entry =
          fill(
              channel,
              channel.size() - (part + 1L) * KeyWriter.ENTRY_BYTES,
              ByteBuffer.allocate(KeyWriter.ENTRY_BYTES));
      ByteBuffer directory =
          fill(channel, entry.getLong(), ByteBuffer.allocate((int) entry.getLong()));
      List<Chunk> chunks = new ArrayList<>();
      while (directory.hasRemaining()) {
        chunks.add(new Chunk(directory.getLong(), directory.getInt()));
      }
      return new Segment(file, chunks, base, entry.getLong(), entry.getLong(), entry.getLong());
    }
  }

  static ByteBuffer fill(FileChannel channel, long offset, ByteBuffer into) throws IOException {
    org.apache.commons.io.IOUtils.readFully(channel.position(offset), into);
    return into.flip();
  }
}
