package dev.tenon.storage;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Window;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Random access to the rows of a file that does not change. Tasks of one process share a mapping,
 * so that its pages are faulted in once; the garbage collector ends it.
 */
public final class MappedFile {
  private static final int SEGMENT_BITS = 30;

  /** A segment runs on into the next, so that no row lies in two. */
  private static final long SEGMENT_BYTES = (1L << SEGMENT_BITS) + 2L * Window.MAX_ROW_BYTES + 1024;

  static {
    // This loads the classes that a buffer's own methods name. Until then Java 17 inlines no read.
    Object unused = Buffer.class.getDeclaredMethods();
  }

  private static final Map<Key, Reference<MappedFile>> OPEN = new WeakHashMap<>();

  /** Keeps this mapping's entry in {@link #OPEN} for as long as it lives. */
  private final Key key;

  private final MappedByteBuffer[] segments;

  private record Key(InputFile file, String scope) {}

  private MappedFile(Storage storage, Key key) throws IOException {
    this.key = key;
    InputFile file = key.file();
    segments = new MappedByteBuffer[(int) (file.size() >>> SEGMENT_BITS) + 1];
    try (FileChannel channel = storage.openLocally(file.toPath())) {
      for (int at = 0; at < segments.length; at++) {
        long start = (long) at << SEGMENT_BITS;
        segments[at] =
            channel.map(
                FileChannel.MapMode.READ_ONLY, start, Math.min(SEGMENT_BYTES, file.size() - start));
      }
    }
  }

  /**
   * Mappings are shared within a scope only: another job's file may have the same name and time.
   */
  public static MappedFile of(Storage storage, InputFile file, String scope) throws IOException {
    storage.checkUnchanged(file);
    Key key = new Key(file, scope);
    synchronized (OPEN) {
      Reference<MappedFile> known = OPEN.get(key);
      MappedFile mapped = known == null ? null : known.get();
      if (mapped == null) {
        mapped = new MappedFile(storage, key);
        OPEN.remove(key);
        // A download is dear, so it is kept for the next task.
        OPEN.put(
            key,
            Storage.isS3(file.toPath())
                ? new SoftReference<>(mapped)
                : new WeakReference<>(mapped));
      }
      return mapped;
    }
  }

  public InputFile file() {
    return key.file();
  }

  /**
   * Brings rows into the cache together. Its loops are short, so that the processor waits for many
   * rows at once. One thread uses one instance.
   */
  public static final class Prefetch {
    private static final int LINE = 64;
    private static final int MOST_LINES = 8;
    private final MappedByteBuffer[] buffers;
    private final int[] firsts;
    private final int[] lasts;
    private int size;
    private int longest;

    /** It takes up to so many rows at a time. */
    public Prefetch(int most) {
      buffers = new MappedByteBuffer[most];
      firsts = new int[most];
      lasts = new int[most];
    }

    public void add(MappedFile file, long offset, int length) {
      buffers[size] = file.segments[(int) (offset >>> SEGMENT_BITS)];
      firsts[size] = (int) offset & ((1 << SEGMENT_BITS) - 1);
      lasts[size] = firsts[size] + length - 1;
      longest = Math.max(longest, length);
      size++;
    }

    /**
     * Reads a byte of each of the rows' first cache lines, forgets the rows, and returns the bytes'
     * sum.
     */
    public int run() {
      int sum = 0;
      for (int step = 0; step < Math.min(MOST_LINES * LINE, longest + LINE - 1); step += LINE) {
        sum += touch(step);
      }
      size = 0;
      longest = 0;
      return sum;
    }

    private int touch(int step) {
      int sum = 0;
      for (int row = 0; row < size; row++) {
        int beyond = firsts[row] + step - lasts[row];
        sum += buffers[row].get(lasts[row] + (beyond & (beyond >> 31)));
      }
      return sum;
    }
  }

  public void copy(long offset, int length, Bytes out) {
    out.reserve(length);
    segments[(int) (offset >>> SEGMENT_BITS)].get(
        (int) offset & ((1 << SEGMENT_BITS) - 1), out.array, out.length, length);
    out.length += length;
  }
}
