package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Gives a leader row the mark, the earliest of the rows that are credited to it, and their number.
 */
abstract sealed class LabelFinder implements Finder permits LastCredit, AllCredit {
  final BuildPlan plan;
  final Step step;

  final Index index;
  final OwnRows own;

  LabelFinder(BuildPlan plan, Step step, Index index, OwnRows own) {
    this.plan = plan;
    this.step = step;

    this.own = own;
    this.index = index;
  }

  /**
   * Fills in how many rows are credited to each leader row, and {@link Answer#lost} if that is not
   * null. It returns the place of each one's earliest row, or -1.
   */
  abstract int[] credit(Keyed probes, int[] keys, long[] counts, int @Nullable [] lost);

  /** Returns what became of the leader row that a row went to, or null if it went to none. */
  abstract BuildPlan.@Nullable Fate taker(int place);

  @Override
  public final long[] fates(BitSet wanted, Index all) {
    long[] rows = new long[3];
    for (int place = 0; place < index.size; place++) {
      BuildPlan.Fate taker = taker(place);
      if (taker != null) {
        rows[taker == BuildPlan.Fate.KEPT ? 0 : taker == BuildPlan.Fate.CENSORED ? 1 : 2]++;
      }
    }
    return rows;
  }

  @Override
  public final Answer find(Keyed probes, int[] keys) {
    long[] counts = new long[probes.size];
    int[] lost = step.credit() == null ? new int[probes.size] : null;
    Answer first = Finder.take(index, credit(probes, keys, counts, lost));
    Batch values = Batch.of(Vector.of(first.rows)).beside(first.values);
    return new Answer(
        counts,
        first.times,
        step.count() != null ? values.beside(Batch.of(Vector.of(counts))) : values,
        lost);
  }
}
