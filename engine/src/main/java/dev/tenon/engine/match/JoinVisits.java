package dev.tenon.engine.match;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Neighbours;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The slices of one large key that a leader row must meet under a join's rule. */
final class JoinVisits implements TimeSlices.Visits {
  private final Rule rule;
  private final TimeSlices slices;

  /** They decide whom the first rows of a slice go to, and how far each row is from any partner. */
  private final @Nullable Neighbours neighbours;

  /** The slices in the order in which the rule would pick their rows, and each one's rank there. */
  private final int[] ranked;

  private final RangeMinimum ranks;

  /** The slices that have met a leader row whose window holds them whole, and so are eligible. */
  private final BitSet covered = new BitSet();

  JoinVisits(Rule rule, TimeSlices slices, Keys leaders, Splitter splitter) throws IOException {
    this.rule = rule;
    this.slices = slices;
    neighbours = rule.timed() ? new Neighbours(slices.count, leaders, this::home, splitter) : null;
    ranked =
        IntStream.range(0, slices.count)
            .boxed()
            .sorted(
                Comparator.comparingLong(
                    slice ->
                        rule.picksLast()
                            ? -slices.position(slice, true)
                            : slices.position(slice, false)))
            .mapToInt(slice -> slice)
            .toArray();
    int[] rankOf = new int[slices.count];
    IntStream.range(0, slices.count).forEach(rank -> rankOf[ranked[rank]] = rank);
    ranks = new RangeMinimum(slices.count, slice -> rankOf[slice]);
  }

  private boolean attributes() {
    return rule.joiner() == Rule.Joiner.ATTRIBUTION;
  }

  private int home(Keyed leaders, int row) {
    return slices.firstFrom(
        leaders.times.micros[row] - (attributes() ? rule.before() : 0), leaders.times.nanos(row));
  }

  @Override
  public void add(Keyed leaders, int row, long position, BitSet visited) {
    int first = 0;
    int last = slices.count - 1;
    if (neighbours != null) {
      visited.set(home(leaders, row));
      neighbours.addTo(visited, position);
      long micros = leaders.times.micros[row];
      first = slices.firstFrom(micros - rule.before(), leaders.times.nanos(row));
      last = slices.lastBefore(micros + rule.after(), leaders.times.nanos(row) + 1);
    }
    if (attributes() || first > last) {
      return;
    }
    if (!rule.picksOne()) {
      visited.set(first, last + 1);
      return;
    }
    visited.set(first);
    visited.set(last);
    if (first + 1 < last) {
      visited.set(ranked[ranks.of(first + 1, last)]);
    }
    for (int slice = first; (slice = covered.nextClearBit(slice + 1)) < last; ) {
      visited.set(slice);
      covered.set(slice);
    }
  }
}
