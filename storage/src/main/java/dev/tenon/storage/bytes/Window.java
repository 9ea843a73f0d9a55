package dev.tenon.storage.bytes;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** The part of a stream that a scanner is working on. */
public final class Window implements Closeable {
  /** Bytes past {@link #limit} that exist, so that a scanner may read eight at a time. */
  public static final int SLACK = 8;

  /** The most that must lie in a window at once. */
  public static final int MAX_ROW_BYTES = 32 << 20;

  private InputStream in;
  public byte[] bytes;
  public int position;
  public int limit;
  public boolean ended;
  private long dropped;

  /** A row that starts here or later belongs to another reader. */
  public long stop = Long.MAX_VALUE;

  public Window(InputStream in, int capacity) {
    this.in = in;
    this.bytes = new byte[capacity + SLACK];
  }

  /** A window with no stream behind it, to be filled by {@link #load}. */
  public static Window detached() {
    return new Window(InputStream.nullInputStream(), 0);
  }

  public void load(Slice content) {
    if (bytes.length < content.length + SLACK) {
      bytes = new byte[content.length * 2 + SLACK];
    }
    System.arraycopy(content.array, content.offset, bytes, 0, content.length);
    position = 0;
    limit = content.length;
    ended = true;
  }

  /** Goes on with another stream, which starts at this offset of the same file. */
  public void jump(InputStream rest, long offset) throws IOException {
    InputStream old = in;
    in = rest;
    dropped = offset;
    position = 0;
    limit = 0;
    ended = false;
    old.close();
  }

  public int available() {
    return limit - position;
  }

  /** Where {@link #position} lies in the stream. */
  public long offset() {
    return dropped + position;
  }

  /** Drops what lies before the position and reads on, into a larger array if this one is full. */
  public void fill() throws IOException {
    int kept = available();
    byte[] target =
        kept + SLACK < bytes.length
            ? bytes
            : new byte[Math.min(Math.max(kept * 2, 1024), MAX_ROW_BYTES + 1024) + SLACK];
    System.arraycopy(bytes, position, target, 0, kept);
    bytes = target;
    dropped += position;
    position = 0;
    int room = bytes.length - SLACK - kept;
    int read = in.readNBytes(bytes, kept, room);
    limit = kept + read;
    ended = read < room;
  }

  public boolean ensure(int count) throws IOException {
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
