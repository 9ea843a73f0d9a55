package dev.tenon.records;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** The part of a stream that a scanner is working on. */
final class Window implements Closeable {
  /** Bytes past {@link #limit} that exist, so that a scanner may read eight at a time. */
  static final int SLACK = 8;

  private InputStream in;
  byte[] bytes;
  int position;
  int limit;
  boolean ended;
  private long dropped;

  /** A row that starts here or later belongs to another reader. */
  long stop = Long.MAX_VALUE;

  Window(InputStream in, int capacity) {
    this.in = in;
    this.bytes = new byte[capacity + SLACK];
  }

  /** A window with no stream behind it, to be filled by {@link #load}. */
  static Window detached() {
    return new Window(InputStream.nullInputStream(), 0);
  }

  void load(Slice content) {
    if (bytes.length < content.length + SLACK) {
      bytes = new byte[content.length * 2 + SLACK];
    }
    System.arraycopy(content.array, content.offset, bytes, 0, content.length);
    position = 0;
    limit = content.length;
    ended = true;
  }

  /** Goes on with another stream, which starts at this offset of the same file. */
  void jump(InputStream rest, long offset) throws IOException {
    InputStream old = in;
    in = rest;
    dropped = offset;
    position = 0;
    limit = 0;
    ended = false;
    old.close();
  }

  int available() {
    return limit - position;
  }

  /** Where {@link #position} lies in the stream. */
  long offset() {
    return dropped + position;
  }

  /** Drops what lies before the position and reads on, into a larger array if this one is full. */
  void fill() throws IOException {
    int kept = available();
    byte[] target =
        kept + SLACK < bytes.length
            ? bytes
            : new byte[Math.min(Math.max(kept * 2, 1024), Rows.MAX_ROW_BYTES + 1024) + SLACK];
    System.arraycopy(bytes, position, target, 0, kept);
    bytes = target;
    dropped += position;
    position = 0;
    int room = bytes.length - SLACK - kept;
    int read = in.readNBytes(bytes, kept, room);
    limit = kept + read;
    ended = read < room;
  }

  boolean ensure(int count) throws IOException {
    while (available() < count && !ended) {
      fill();
    }
    return available() >= count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
