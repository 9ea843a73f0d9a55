package dev.tenon.formats.jsonl;

/**
 * Finds where a row ends: at a line end, or where another object opens after the row's own has
 * closed. It keeps its place, so that a row can arrive in pieces.
 */
final class RowEnd {
  private enum Place {
    BEFORE,
    IN_OBJECT,
    IN_TEXT,
    AFTER_BACKSLASH,
    AFTER,
    /** The line is a comment or is damaged, so only its end can be trusted. */
    ASTRAY
  }

  private Place place = Place.BEFORE;
  private int depth;

  void reset() {
    place = Place.BEFORE;
    depth = 0;
  }

  /** The place of the line end or of the next object's brace, or else the limit. */
  int find(byte[] bytes, int from, int limit) {
    for (int at = from; at < limit; at++) {
      byte found = bytes[at];
      if (found == '\n' || (found == '{' && place == Place.AFTER)) {
        return at;
      }
      place = after(found);
    }
    return limit;
  }

  private Place after(byte found) {
    if (place == Place.IN_TEXT) {
      return found == '"' ? Place.IN_OBJECT : found == '\\' ? Place.AFTER_BACKSLASH : place;
    }
    if (place == Place.AFTER_BACKSLASH) {
      return Place.IN_TEXT;
    }
    if (place == Place.IN_OBJECT || (place == Place.BEFORE && found == '{')) {
      depth += found == '{' ? 1 : found == '}' ? -1 : 0;
      return found == '"' ? Place.IN_TEXT : depth == 0 ? Place.AFTER : Place.IN_OBJECT;
    }
    // Bytes beyond ASCII are negative, and those of a byte order mark may stand here.
    return found <= ' ' ? place : Place.ASTRAY;
  }

  /**
   * Whether a row seems to start right after this byte, for a reader that has not seen those
   * before.
   */
  static boolean liesAfter(byte[] bytes, int at, int limit) {
    if (bytes[at] == '\n') {
      return true;
    }
    boolean closed = bytes[at] == '}' || (bytes[at] == ' ' && at > 0 && bytes[at - 1] == '}');
    return closed && at + 2 < limit && bytes[at + 1] == '{' && bytes[at + 2] == '"';
  }
}
