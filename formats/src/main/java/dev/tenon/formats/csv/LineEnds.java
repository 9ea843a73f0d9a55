package dev.tenon.formats.csv;

import static dev.tenon.storage.bytes.Words.HIGH;
import static dev.tenon.storage.bytes.Words.LOW;
import static dev.tenon.storage.bytes.Words.ONES;

import dev.tenon.storage.bytes.Window;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Finds the next quote or control character, which in a plain line is its end, and counts the
 * delimiters on the way. It first flags a tile of the text in a loop so simple that the compiler
 * gives it vector instructions.
 */
final class LineEnds {
  /** A tile and its flags stay in the processor's first cache. */
  static final int TILE_BYTES = 8 << 10;

  /** The delimiters that the latest search has passed. */
  int delimiters;

  /** Whether all searches since {@link #begin} have passed nothing but ASCII. */
  boolean ascii;

  private final long delimiterWord;

  /** A byte's lowest bit says that it is a delimiter, and its highest that a search stops there. */
  private final long[] flags = new long[TILE_BYTES / Long.BYTES + 1];

  private byte[] bytes = {};
  private int limit;
  private int tileStart;
  private int tileEnd;

  LineEnds(char delimiter) {
    delimiterWord = ONES * delimiter;
  }

  /** Turns to a window's present content. The searches that follow must go forwards. */
  void begin(Window in) {
    bytes = in.bytes;
    limit = in.limit;
    tileEnd = 0;
    ascii = true;
  }

  /** Returns the window's limit if there is none from this place on. */
  int next(int from) {
    int count = 0;
    for (int at = from; at < limit; at = tileEnd) {
      if (at >= tileEnd) {
        load(at);
      }
      int word = (at - tileStart) / Long.BYTES;
      long flagged = flags[word] & (-1L << ((at - tileStart) * Byte.SIZE));
      while ((flagged & HIGH) == 0) {
        count += Long.bitCount(flagged);
        flagged = flags[++word];
      }
      int bit = Long.numberOfTrailingZeros(flagged & HIGH);
      count += Long.bitCount(flagged & ((1L << bit) - 1));
      int found = tileStart + word * Long.BYTES + bit / Byte.SIZE;
      if (found < tileEnd && bytes[found] >= 0) {
        delimiters = count;
        return found;
      }
      if (found < tileEnd) {
        // Only the first byte beyond ASCII stops a search, so the rest is flagged again.
        ascii = false;
        tileEnd = found;
      }
    }
    return limit;
  }

  private void load(int from) {
    tileStart = from;
    tileEnd = from + Math.min(limit - from, TILE_BYTES);
    int words = (tileEnd - from + Long.BYTES - 1) / Long.BYTES;
    ByteBuffer.wrap(bytes, from, words * Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(flags, 0, words);
    flag(flags, words, delimiterWord, ascii ? HIGH : 0);
    flags[words] = HIGH;
  }

  /**
   * Flipping one bit puts the quote below the space, so that one comparison finds it with the
   * control characters.
   */
  private static void flag(long[] words, int count, long delimiterWord, long beyondAscii) {
    for (int at = 0; at < count; at++) {
      long word = words[at];
      long difference = word ^ delimiterWord;
      long others = (((difference & LOW) + LOW) | difference) & HIGH;
      long ordinary = (((word ^ (ONES * 2)) & LOW) + ONES * (0x80 - 0x21)) | word;
      words[at] = (((others ^ HIGH) >>> 7) | (others & ~ordinary)) | (word & beyondAscii);
    }
  }
}
