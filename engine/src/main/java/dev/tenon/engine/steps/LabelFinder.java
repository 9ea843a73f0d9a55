package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.input.Table;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Gives a leader row the mark, the earliest of the rows that are credited to it, and their number.
 */
abstract sealed class LabelFinder implements Finder permits LastCredit, AllCredit {
  final BuildPlan plan;
  final Step step;
  final Table table;
  final Index index;
  final OwnRows own;

  LabelFinder(BuildPlan plan, Step step, Table table, OwnRows own) {
    this.plan = plan;
    this.step = step;
    this.table = table;
    this.own = own;
    index = table.index();
  }

  /**
   * Adds to each leader row's count the rows of this table that are credited to it, and returns the
   * place of the earliest, or -1.
   */
  abstract int[] credit(Keyed probes, int[] keys, long[] counts);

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
  public final Answer find(Keyed probes, int[] keys, @Nullable Answer earlier) {
    long[] counts = earlier == null ? new long[probes.size] : earlier.rows.clone();
    Answer first = Finder.take(index, credit(probes, keys, counts), earlier, order -> order < 0);
    Batch values =
        table.last() ? Batch.of(Vector.of(first.rows)).beside(first.values) : first.values;
    return new Answer(
        counts,
        first.times,
        table.last() && step.count() != null ? values.beside(Batch.of(Vector.of(counts))) : values);
  }
}
