package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.Segment;
import dev.tenon.storage.MappedFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A partition's own slices of the shuffle files. Rows that are taken in order pass through a few
 * chunks of memory. For the others all chunks are read at once: into the heap, or into a local file
 * if they do not fit.
 */
final class ShuffledRows implements Closeable {
  private final Storage storage;
  private final Path folder;
  private final SortedMap<Integer, Segment.Ref> slices;
  private final RowStore.Access access;
  private final List<Chunk> chunks = new ArrayList<>();

  /**
   * By location less the first one, that slice's chunks. Empty before the first row is asked for.
   */
  private Chunk[][] byLocation = {};

  private int firstLocation;
  private @Nullable ReadAhead<byte[]> ahead;
  private int nextChunk;
  private @Nullable MappedFile local;

  private static final class Chunk {
    final Callable<byte[]> read;
    final int number;

    /** Among the rows of its slice. */
    final long offset;

    byte @Nullable [] bytes;
    long localOffset;

    Chunk(Callable<byte[]> read, int number, long offset) {
      this.read = read;
      this.number = number;
      this.offset = offset;
    }
  }

  ShuffledRows(
      Storage storage,
      Path folder,
      SortedMap<Integer, Segment.Ref> slices,
      RowStore.Access access) {
    this.storage = storage;
    this.folder = folder;
    this.slices = slices;
    this.access = access;
  }

  private void open() throws IOException {
    firstLocation = slices.firstKey();
    Chunk[][] found = new Chunk[slices.lastKey() + 1 - firstLocation][];
    Iterator<Segment> segments =
        Segment.readAll(storage, folder, List.copyOf(slices.values())).iterator();
    long bytes = 0;
    for (int location : slices.keySet()) {
      Segment segment = segments.next();
      int first = chunks.size();
      long offset = 0;
      for (Segment.Chunk chunk : segment.chunks()) {
        chunks.add(new Chunk(() -> segment.load(storage, chunk), chunks.size(), offset));
        offset += chunk.length();
      }
      found[location - firstLocation] = chunks.subList(first, chunks.size()).toArray(Chunk[]::new);
      bytes += offset;
    }
    if (!access.inOrder()) {
      loadAll(bytes <= access.memory());
    }
    byLocation = found;
  }

  private ReadAhead<byte[]> readFrom(int number) {
    if (ahead != null) {
      ahead.close();
    }
    nextChunk = number;
    ahead =
        new ReadAhead<>(
            chunks.subList(number, chunks.size()).stream().map(chunk -> chunk.read).iterator());
    return ahead;
  }

  private void loadAll(boolean fits) throws IOException {
    ReadAhead<byte[]> reads = readFrom(0);
    if (fits) {
      for (Chunk chunk : chunks) {
        chunk.bytes = reads.next();
      }
      return;
    }
    Path file = access.staging().newFile();
    try (OutputStream out = storage.create(file)) {
      long offset = 0;
      for (Chunk chunk : chunks) {
        byte[] bytes = reads.next();
        out.write(bytes);
        chunk.localOffset = offset;
        offset += bytes.length;
      }
    }
    local = MappedFile.of(storage, storage.describe(file), "");
  }

  /** Moves on to a chunk, past those of which no row was wanted, and lets go of the one before. */
  private byte[] stream(Chunk chunk) throws IOException {
    if (nextChunk > 0) {
      chunks.get(nextChunk - 1).bytes = null;
    }
    ReadAhead<byte[]> reads =
        ahead != null && chunk.number >= nextChunk && chunk.number <= nextChunk + ReadAhead.DEPTH
            ? ahead
            : readFrom(chunk.number);
    for (; nextChunk < chunk.number; nextChunk++) {
      reads.next();
    }
    nextChunk++;
    chunk.bytes = reads.next();
    return chunk.bytes;
  }

  private Chunk chunkAt(int location, long offset) throws IOException {
    if (byLocation.length == 0) {
      open();
    }
    Chunk[] slice = byLocation[location - firstLocation];
    int low = 0;
    for (int high = slice.length - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (slice[middle].offset <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return slice[low];
  }

  void copy(int location, long offset, int length, byte[] to, int at) throws IOException {
    Chunk chunk = chunkAt(location, offset);
    if (local != null) {
      local.copy(chunk.localOffset + offset - chunk.offset, length, to, at);
    } else {
      System.arraycopy(
          chunk.bytes != null ? chunk.bytes : stream(chunk),
          (int) (offset - chunk.offset),
          to,
          at,
          length);
    }
  }

  /** Rows in a local file are left to the last argument. */
  int prefetch(int location, long offset, int length, MappedFile.Prefetch mapped)
      throws IOException {
    if (access.inOrder()) {
      return 0;
    }
    Chunk chunk = chunkAt(location, offset);
    byte[] bytes = chunk.bytes;
    if (bytes == null) {
      mapped.add(requireNonNull(local), chunk.localOffset + offset - chunk.offset, length);
      return 0;
    }
    int sum = 0;
    for (int at = (int) (offset - chunk.offset), end = at + Math.min(length, 256);
        at < end;
        at += 64) {
      sum += bytes[at];
    }
    return sum;
  }

  @Override
  public void close() throws IOException {
    if (ahead != null) {
      ahead.close();
    }
    if (local != null) {
      // Only a collection ends the mapping, and until then even a deleted file would keep its
      // space.
      Files.newByteChannel(
              storage.localPath(local.file().toPath()),
              StandardOpenOption.WRITE,
              StandardOpenOption.TRUNCATE_EXISTING)
          .close();
    }
  }
}
