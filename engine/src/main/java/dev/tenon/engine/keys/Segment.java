package dev.tenon.engine.keys;

import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * One part of one file that {@link PartsWriter} wrote.
 *
 * @param base what is added to its rows' indices, since the files before it count too
 * @param span how many indices it takes, those of rows that take no part included
 * @param bytes about the size of its rows in memory or, in a key file, of their keys alone
 */
public record Segment(Path file, List<Chunk> chunks, long base, long rows, long span, long bytes) {
  public record Chunk(long offset, int length) {}

  /** Where a segment lies under a folder. */
  public record Ref(String file, int part) {}

  public static Segment read(Storage storage, Path folder, Ref ref) throws IOException {
    Path file = folder.resolve(ref.file());
    long size =
        storage.find(file).orElseThrow(() -> new NoSuchFileException(file.toString())).size();
    ByteBuffer entry =
        range(
            storage,
            file,
            size - (ref.part() + 1L) * PartsWriter.ENTRY_BYTES,
            PartsWriter.ENTRY_BYTES);
    ByteBuffer directory = range(storage, file, entry.getLong(), (int) entry.getLong());
    List<Chunk> chunks = new ArrayList<>();
    while (directory.hasRemaining()) {
      chunks.add(new Chunk(directory.getLong(), directory.getInt()));
    }
    return new Segment(file, chunks, 0, entry.getLong(), entry.getLong(), entry.getLong());
  }

  /** On S3, several at a time. */
  public static List<Segment> readAll(Storage storage, Path folder, List<Ref> refs)
      throws IOException {
    if (storage.isRemote(folder)) {
      return ReadAhead.all(
          refs.stream().<Callable<Segment>>map(ref -> () -> read(storage, folder, ref)).toList());
    }
    List<Segment> segments = new ArrayList<>();
    for (Ref ref : refs) {
      segments.add(read(storage, folder, ref));
    }
    return segments;
  }

  public Segment from(long first) {
    return new Segment(file, chunks, first, rows, span, bytes);
  }

  public byte[] load(Storage storage, Chunk chunk) throws IOException {
    return range(storage, file, chunk.offset(), chunk.length()).array();
  }

  private static ByteBuffer range(Storage storage, Path file, long offset, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    storage.read(file, offset, bytes, length);
    return ByteBuffer.wrap(bytes);
  }
}
