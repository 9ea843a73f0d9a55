package dev.tenon.storage;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;

/**
 * An object as a series of ranged requests, several at a time. One open-ended request would send
 * megabytes past where its reader stops.
 */
final class PiecewiseStream extends InputStream {
  private static final int SMALL = 512 << 10;
  private static final int LARGE = 2 << 20;

  private final Storage storage;
  private final InputFile file;
  private final ReadAhead<byte[]> ahead;
  private final long from;
  private long offset;
  private ByteArrayInputStream piece = new ByteArrayInputStream(new byte[0]);

  /**
   * Its first piece comes alone, since many readers want only the header. So does what lies past
   * {@code until}.
   */
  PiecewiseStream(Storage storage, InputFile file, long from, long until) {
    this.storage = storage;
    this.file = file;
    this.from = from;
    offset = from;
    long end = Math.min(until, file.size());
    ahead =
        new ReadAhead<>(
            LongStream.iterate(from + SMALL, at -> at < end, at -> at + LARGE)
                .<Callable<byte[]>>mapToObj(at -> () -> fetch(at, Math.min(LARGE, end - at)))
                .iterator());
  }

  private byte[] fetch(long at, long length) throws IOException {
    byte[] bytes = new byte[(int) length];
    storage.read(file.toPath(), at, bytes, bytes.length);
    return bytes;
  }

  @Override
  public int read(byte[] into, int at, int count) throws IOException {
    if (piece.available() == 0 && offset < file.size()) {
      piece =
          new ByteArrayInputStream(
              offset > from && ahead.hasNext()
                  ? ahead.next()
                  : fetch(offset, Math.min(SMALL, file.size() - offset)));
      offset += piece.available();
    }
    return piece.read(into, at, count);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
  }

  @Override
  public void close() {
    ahead.close();
  }
}
