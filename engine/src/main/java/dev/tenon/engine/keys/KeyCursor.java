package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads what {@link KeyWriter} wrote. It holds no file open, so thousands can be merged. */
public final class KeyCursor {
  public final KeyRow row = new KeyRow();

  private final Storage storage;
  private final List<Segment> segments;
  private int segment;
  private int chunk;
  private byte[] bytes = new byte[0];
  private int position;
  private int limit;

  /** On S3, the chunks that follow. */
  private @Nullable ReadAhead<byte[]> ahead;

  KeyCursor(Storage storage, List<Segment> segments) {
    this.storage = storage;
    this.segments = segments;
  }

  public boolean next() throws IOException {
    if (position >= limit && !nextChunk()) {
      return false;
    }
    read(row, row);
    return true;
  }

  /** Passes over the rows whose key is null. */
  public boolean nextWithKey() throws IOException {
    boolean found = next();
    while (found && row.key.length == 0) {
      found = next();
    }
    return found;
  }

  /** Moves on by up to as many rows as fit, and returns how many; 0 at the end. */
  public int next(KeyRow[] batch) throws IOException {
    int count = 0;
    while (count == 0 && (position < limit || nextChunk())) {
      KeyRow last = row;
      // Keys are views into the chunk, so a batch ends with it.
      while (count < batch.length && position < limit) {
        read(last, batch[count]);
        last = batch[count++];
      }
      row.copyNumbers(last);
    }
    return count;
  }

  /** Gives the keys, times and origins of the rows that have a key and pass a test. */
  public Keyed.Cursor inBatches(Predicate<KeyRow> wanted) {
    return () -> {
      TextsBuilder keys = new TextsBuilder();
      long[][] numbers = new long[3][Progress.EVERY];
      int count = 0;
      while (count < Progress.EVERY && nextWithKey()) {
        if (wanted.test(row)) {
          keys.add(row.key);
          numbers[0][count] = row.micros;
          numbers[1][count] = row.nanos;
          numbers[2][count++] = row.origin;
        }
      }
      return count == 0
          ? null
          : new Keyed(
              keys.finish(),
              new Moments(Arrays.copyOf(numbers[0], count), Arrays.copyOf(numbers[1], count)),
              Arrays.copyOf(numbers[2], count));
    };
  }

  private void read(KeyRow last, KeyRow into) {
    long head = varint();
    int keyLength = (int) head;
    into.nanos = (int) (head >>> Integer.SIZE);
    into.key.set(bytes, position, keyLength);
    position += keyLength;
    int tagsLength = (int) varint();
    into.tags.set(bytes, position, tagsLength);
    position += tagsLength;
    into.setExtent(varint());
    into.index = last.index + difference();
    into.origin = last.origin + difference();
    into.location = last.location + difference();
    into.stamp = last.stamp + difference();
    into.micros = last.micros + difference();
    into.partner = last.partner + difference();
  }

  /** Passes over the segments that end before an index, without reading them. */
  public void skipSegmentsBefore(long index) {
    for (;
        segment < segments.size()
            && segments.get(segment).base() + segments.get(segment).span() <= index;
        segment++) {
      chunk = 0;
      position = limit;
      ahead = null;
    }
  }

  private boolean nextChunk() throws IOException {
    for (; segment < segments.size() && chunk == segments.get(segment).chunks().size(); chunk = 0) {
      segment++;
    }
    if (segment == segments.size()) {
      return false;
    }
    Segment from = segments.get(segment);
    Segment.Chunk next = from.chunks().get(chunk);
    load(from, next);
    chunk++;
    position = 0;
    limit = next.length() - Integer.BYTES;
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, limit);
    if (ByteBuffer.wrap(bytes).getInt(limit) != (int) crc.getValue()) {
      throw new IOException(
          from.file() + " has a bad checksum; run the join again with --overwrite.");
    }
    row.copyNumbers(new KeyRow());
    row.index = from.base();
    return true;
  }

  private void load(Segment from, Segment.Chunk next) throws IOException {
    if (segments.size() > 1 && storage.isRemote(from.file())) {
      if (ahead == null) {
        ahead =
            new ReadAhead<>(
                segments.stream()
                    .skip(segment)
                    .flatMap(
                        each ->
                            each.chunks().stream()
                                .<Callable<byte[]>>map(one -> () -> each.load(storage, one)))
                    .skip(chunk)
                    .toList()
                    .iterator());
      }
      bytes = ahead.next();
      return;
    }
    if (bytes.length < next.length()) {
      bytes = new byte[next.length() + 256];
    }
    storage.read(from.file(), next.offset(), bytes, next.length());
  }

  private long difference() {
    long zigzag = varint();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  private long varint() {
    long value = bytes[position++];
    if (value >= 0) {
      return value;
    }
    value &= 0x7f;
    for (int shift = 7; ; shift += 7) {
      byte part = bytes[position++];
      value |= (part & 0x7fL) << shift;
      if (part >= 0) {
        return value;
      }
    }
  }
}
