package dev.tenon.tracker.state;

import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * A set of numbers from 0, at one bit each.
 *
 * @param floor every number below it is in the set
 * @param offset what the lowest bit stands for
 */
public record Positions(long floor, long offset, String bits) {
  public static final Positions NONE = new Positions(0, 0, "");

  /** The set, unpacked for many questions. */
  public LongPredicate test() {
    BitSet set = unpack();
    return number ->
        number < floor
            || (number >= offset
                && number - offset < set.length()
                && set.get((int) (number - offset)));
  }

  /** Those from the floor on. */
  public LongStream above() {
    return unpack().stream().mapToLong(bit -> offset + bit);
  }

  public long count(long from, long until) {
    return Math.max(0, Math.min(floor, until) - from)
        + above().filter(number -> number >= from && number < until).count();
  }

  /** Whether a set from elsewhere is well formed, and has no number from the end on. */
  public boolean liesWithin(long end) {
    return bits != null
        && bits.length() % 4 == 0
        && bits.matches("[A-Za-z0-9+/]*={0,2}")
        && floor >= 0
        && floor <= end
        && offset >= 0
        && offset <= end
        && above().allMatch(number -> number >= floor && number < end);
  }

  public Positions with(Collection<Long> more) {
    return more.isEmpty()
        ? this
        : of(floor, LongStream.concat(above(), more.stream().mapToLong(number -> number)), true);
  }

  /** A set that keeps no floor, so that any of its numbers can be taken out again. */
  public static Positions loose(LongStream numbers) {
    return of(0, numbers, false);
  }

  private static Positions of(long least, LongStream numbers, boolean raise) {
    long[] sorted = numbers.filter(number -> number >= least).sorted().distinct().toArray();
    int first = 0;
    while (raise && first < sorted.length && sorted[first] == least + first) {
      first++;
    }
    BitSet set = new BitSet();
    for (int at = first; at < sorted.length; at++) {
      set.set(Math.toIntExact(sorted[at] - sorted[first]));
    }
    return new Positions(
        least + first,
        set.isEmpty() ? 0 : sorted[first],
        Base64.getEncoder().encodeToString(set.toByteArray()));
  }

  private BitSet unpack() {
    return BitSet.valueOf(Base64.getDecoder().decode(bits));
  }
}
