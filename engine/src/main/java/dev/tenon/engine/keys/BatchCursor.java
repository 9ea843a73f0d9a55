package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBytes;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link BatchFileWriter} wrote, and the {@link RowWiseKeys key files of the releases}.
 * It holds no file open, so thousands can be merged.
 */
final class BatchCursor implements Keyed.Cursor {
  /** Smaller batches are put together, as far as their chunk goes. */
  private static final int FEW_ROWS = 1024;

  private record Piece(Segment segment, Segment.Chunk chunk) {}

  private final Storage storage;
  private final Iterator<Piece> pieces;

  /** On S3, the chunks that follow. */
  private final @Nullable ReadAhead<byte[]> ahead;

  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private long base;

  BatchCursor(Storage storage, List<Segment> segments) {
    this.storage = storage;
    List<Piece> all =
        segments.stream()
            .flatMap(segment -> segment.chunks().stream().map(one -> new Piece(segment, one)))
            .toList();
    pieces = all.iterator();
    ahead =
        segments.size() > 1 && storage.isRemote(segments.get(0).file())
            ? new ReadAhead<>(
                all.stream()
                    .<Callable<byte[]>>map(one -> () -> one.segment.load(storage, one.chunk))
                    .iterator())
            : null;
  }

  @Override
  public @Nullable Keyed next() throws IOException {
    List<Keyed> parts = new ArrayList<>();
    for (int rows = 0; rows < FEW_ROWS && (parts.isEmpty() || chunk.hasRemaining()); ) {
      Batch batch = nextColumns();
      if (batch == null) {
        return null;
      }
      parts.add(Keyed.of(batch));
      rows += batch.size;
    }
    return Keyed.concat(parts);
  }

  /** Returns the next batch just as it was written. */
  private @Nullable Batch nextColumns() throws IOException {
    if (!chunk.hasRemaining() && pieces.hasNext()) {
      load(pieces.next());
    }
    return chunk.hasRemaining() ? BatchBytes.read(chunk) : null;
  }

  /** Returns the base of the segment that the latest batch came from. */
  long base() {
    return base;
  }

  private void load(Piece piece) throws IOException {
    base = piece.segment.base();
    int length = piece.chunk.length();
    byte[] bytes =
        ahead != null
            ? ahead.next()
            : chunk.capacity() < length ? new byte[length + length / 8] : chunk.array();
    if (ahead == null) {
      storage.read(piece.segment.file(), piece.chunk.offset(), bytes, length);
    }
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length - Integer.BYTES);
    int stated = ByteBuffer.wrap(bytes).getInt(length - Integer.BYTES);
    if (stated == ~(int) crc.getValue()) {
      chunk = ByteBuffer.wrap(bytes, 0, length - Integer.BYTES);
    } else if (stated == (int) crc.getValue()) {
      Bytes converted = new Bytes();
      BatchBytes.write(
          RowWiseKeys.read(bytes, length - Integer.BYTES).toKeyed().toBatch().compact(), converted);
      chunk = ByteBuffer.wrap(converted.array, 0, converted.length);
    } else {
      throw new IOException(
          piece.segment.file() + " has a bad checksum; run the job again with --overwrite.");
    }
    chunk.order(ByteOrder.LITTLE_ENDIAN);
  }
}
