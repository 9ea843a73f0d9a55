package dev.tenon.storage;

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
import org.jspecify.annotations.Nullable;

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
   * Brings rows into the cache together. It first lists their cache lines and then reads them in a
   * short loop, so that the processor waits for many at once. A row's first lines and its last are
   * read one after another, since memory serves neighbours faster. One thread uses one instance.
   */
  public static final class Prefetch {
    private static final int LINE = 64;

    /**
     * So many places of a row are read. The processor fetches the rest of a longer one by itself.
     */
    private static final int PLACES = 5;

    private final int[] places;
    private @Nullable MappedByteBuffer segment;
    private int size;
    private int sum;

    /** It takes up to so many rows at a time. */
    public Prefetch(int most) {
      places = new int[most * PLACES];
    }

    @SuppressWarnings("ReferenceEquality")
    public void add(MappedFile file, long offset, int length) {
      MappedByteBuffer own = file.segments[(int) (offset >>> SEGMENT_BITS)];
      if (own != segment) {
        run();
        segment = own;
      }
      int first = (int) offset & ((1 << SEGMENT_BITS) - 1);
      int step = Math.min(LINE, (length + 2) / 4);
      int last = first + length - 1;
      places[size] = first;
      places[size + 1] = first + step;
      places[size + 2] = first + 2 * step;
      places[size + 3] = first + 3 * step;
      // The middle places of a short row are left out.
      size += length <= LINE ? 2 : PLACES;
      places[size - 1] = last;
    }

    /**
     * Reads the rows that it has, forgets them, and returns a sum that keeps the reads from being
     * compiled away.
     */
    public int run() {
      MappedByteBuffer bytes = segment;
      int[] all = places;
      int read = sum;
      for (int at = 0, count = size; bytes != null && at < count; at++) {
        read += bytes.get(all[at]);
      }
      size = 0;
      sum = read;
      return read;
    }
  }

  public void copy(long offset, int length, byte[] to, int at) {
    segments[(int) (offset >>> SEGMENT_BITS)].get(
        (int) offset & ((1 << SEGMENT_BITS) - 1), to, at, length);
  }
}
