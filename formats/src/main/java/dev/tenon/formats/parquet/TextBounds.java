package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Texts;
import dev.tenon.storage.bytes.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds the least and the greatest of some texts, in the order of their unsigned bytes. Most texts
 * begin as both bounds do, and the next word then shows that they lie between them.
 */
final class TextBounds {
  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  final Slice least = new Slice();
  final Slice greatest = new Slice();

  private final Texts texts;

  // The bounds share so many bytes, which these words follow.
  private int shared;
  private long low;
  private long high;

  /** There is at least one entry. */
  TextBounds(Texts texts, int[] entries) {
    this.texts = texts;
    texts.view(entries[0], least);
    texts.view(entries[0], greatest);
    Slice view = new Slice();
    for (int at = 0; (at = nextInDoubt(entries, at)) < entries.length; at++) {
      texts.view(entries[at], view);
      if (view.order(least) < 0) {
        move(least, entries[at]);
      } else if (view.order(greatest) > 0) {
        move(greatest, entries[at]);
      }
    }
  }

  private void move(Slice bound, int entry) {
    texts.view(entry, bound);
    shared =
        Arrays.mismatch(
            texts.bytes,
            least.offset,
            least.offset + least.length,
            texts.bytes,
            greatest.offset,
            greatest.offset + greatest.length);
    low = word(least.offset + shared, least.length - shared);
    high = word(greatest.offset + shared, greatest.length - shared);
  }

  private int nextInDoubt(int[] entries, int from) {
    for (int at = from; at < entries.length; at++) {
      int start = texts.starts[entries[at]] + Texts.HEAD;
      int rest = texts.starts[entries[at] + 1] - start - shared;
      if (rest <= 0 || !beginsAsBounds(start)) {
        return at;
      }
      long word = word(start + shared, rest);
      if (word <= low || word >= high) {
        return at;
      }
    }
    return entries.length;
  }

  private boolean beginsAsBounds(int start) {
    long others = 0;
    int at = 0;
    for (; at + Long.BYTES < shared; at += Long.BYTES) {
      others |=
          (long) BIG_ENDIAN.get(texts.bytes, start + at)
              ^ (long) BIG_ENDIAN.get(texts.bytes, least.offset + at);
    }
    return others == 0
        && (shared == 0 || word(start + at, shared - at) == word(least.offset + at, shared - at));
  }

  /**
   * Returns a number that sorts as the first eight of some bytes do, with zeros for any that are
   * missing.
   */
  private long word(int from, int count) {
    long word = 0;
    if (count > 0 && texts.bytes.length - from >= Long.BYTES) {
      word =
          (long) BIG_ENDIAN.get(texts.bytes, from)
              & (-1L << Math.max(0, Long.SIZE - Byte.SIZE * count));
    } else {
      for (int at = 0; at < count; at++) {
        word |= (texts.bytes[from + at] & 0xffL) << (Long.SIZE - Byte.SIZE * (at + 1));
      }
    }
    return word + Long.MIN_VALUE;
  }
}
