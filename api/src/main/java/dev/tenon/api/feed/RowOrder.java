package dev.tenon.api.feed;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a reader gives a block's rows. Readers in other languages, and at another
 * party, work out the same order, so this rule never changes.
 */
public final class RowOrder {
  private RowOrder() {}

  /** What {@link Feeds.Leased#shuffle} is for a position of a feed with this seed. */
  public static int shuffleOf(long seed, long position) {
    return draw(splitMix(seed, 0), position);
  }

  /** The rows' numbers in the file, from 0, in the order to give them. */
  public static int[] of(@Nullable Integer shuffle, int rows) {
    if (shuffle == null) {
      return IntStream.range(0, rows).toArray();
    }
    long[] keyed = new long[rows];
    Arrays.setAll(keyed, row -> (long) draw(shuffle, row) << Integer.SIZE | row);
    return Arrays.stream(keyed).sorted().mapToInt(key -> (int) key).toArray();
  }

  /** It has 31 bits, so that every reader of JSON keeps all its digits. */
  private static int draw(long seed, long index) {
    return (int) (splitMix(seed, index) >>> 33);
  }

  /** The output of SplitMix64 with this index, from 0. */
  private static long splitMix(long seed, long index) {
    long bits = seed + (index + 1) * 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}
