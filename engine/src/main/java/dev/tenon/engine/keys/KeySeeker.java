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
    int before = segment;
    while (segment < all.size() && all.get(segment).base() + all.get(segment).span() <= index) {
      segment++;
    }
    // Whole segments that lie before the index are not read.
    if (cursor == null || segment > before + 1) {
      cursor = new Keys(keys.storage(), all.subList(segment, all.size())).open();
      at = -1;
    }
    while (at < index) {
      at = cursor.next() ? cursor.index() : Long.MAX_VALUE;
    }
    return at == index ? cursor : null;
  }
}
