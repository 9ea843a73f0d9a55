package dev.tenon.engine.keys;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds rows by their indices. It is quick while those rise. */
public final class KeySeeker {
  private final Keys keys;
  private @Nullable KeyCursor cursor;
  private int segment;
  private long at = -1;

  public KeySeeker(Keys keys) {
    this.keys = keys;
  }

  /** Returns a cursor that stands on that row until the next call, or null if there is none. */
  public @Nullable KeyCursor seek(long index) throws IOException {
    List<Segment> all = keys.segments();
    if (index < at) {
      segment = 0;
      cursor = null;
    }
    // Segments that end before the index are not read.
    for (;
        segment < all.size() && all.get(segment).base() + all.get(segment).span() <= index;
        segment++) {
      cursor = null;
    }
    if (cursor == null) {
      cursor =
          new Keys(keys.storage(), all.subList(segment, Math.min(all.size(), segment + 1))).open();
      at = -1;
    }
    while (at < index) {
      at = cursor.next() ? cursor.index() : Long.MAX_VALUE;
    }
    return at == index ? cursor : null;
  }
}
