package dev.tenon.engine.keys;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds rows by their indices. It is quick while those rise. */
public final class KeySeeker {
  private final Keys keys;
  private KeyCursor cursor;
  private long at = -1;

  public KeySeeker(Keys keys) {
    this.keys = keys;
    cursor = keys.open();
  }

  /** The row is valid until the next call. It is null if no row has that index. */
  public @Nullable KeyRow seek(long index) throws IOException {
    if (index < at) {
      cursor = keys.open();
      at = -1;
    }
    for (cursor.skipSegmentsBefore(index); at < index && cursor.next(); ) {
      at = cursor.row.index;
    }
    return at == index ? cursor.row : null;
  }
}
