package dev.tenon.peer.psi;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.Keys;
import dev.tenon.records.bytes.Bytes;
import java.io.IOException;

/** How often a leader's key is greater than the one before it, and how often less. */
record KeyOrder(long rises, long falls) {
  /** Keys in no order do each half of the time. */
  private static final double ORDERED = 0.65;

  static KeyOrder of(Keys rows) throws IOException {
    long rises = 0;
    long falls = 0;
    Bytes last = new Bytes();
    for (KeyCursor cursor = rows.open(); cursor.nextWithKey(); last.clear().put(cursor.row.key)) {
      int order = last.length == 0 ? 0 : cursor.row.key.order(last);
      rises += order > 0 ? 1 : 0;
      falls += order < 0 ? 1 : 0;
    }
    return new KeyOrder(rises, falls);
  }

  KeyOrder plus(KeyOrder more) {
    return new KeyOrder(rises + more.rises, falls + more.falls);
  }

  /** Whether a row's neighbours would tell of its key. */
  boolean isOrdered() {
    return Math.max(rises, falls) > ORDERED * (rises + falls);
  }
}
