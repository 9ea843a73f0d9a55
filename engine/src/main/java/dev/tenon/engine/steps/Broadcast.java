package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.BitSet;
import java.util.function.LongFunction;

/**
 * A step whose rows are all in memory, so that the leader can stream past them. Threads share it.
 */
public final class Broadcast {

  private final Step step;
  private final Index index;
  private final Finder finder;

  /** The function names a row of the step by its origin. */
  public Broadcast(BuildLayout layout, int number, Keys rows, LongFunction<String> where)
      throws IOException {
    BuildPlan plan = layout.plan;
    step = plan.steps().get(number);
    index = Tables.whole(rows, Tables.of(layout, number), step.kind() == Step.Kind.LOOKUP);
    Tables.refuseRepeats(plan, number, index, where);
    finder = Finder.ofFeature(layout, number, index);
  }

  /**
   * Returns about how much memory it would take, or the greatest long if that is beyond its arrays.
   */
  public static long cost(BuildLayout layout, int number, Keys rows) {
    Tables.Loading loading = Tables.of(layout, number);
    long origins =
        layout.plan.steps().get(number).kind() == Step.Kind.LOOKUP ? 0 : rows.rows() * Long.BYTES;
    return Tables.fit(rows, loading, Long.MAX_VALUE)
        ? Tables.cost(rows, loading) - origins
        : Long.MAX_VALUE;
  }

  Probing probing() {
    return new Probing();
  }

  /**
   * One thread's way through the leader. Its counts hold if it is given only rows that are kept.
   */
  final class Probing implements LeaderKeys.Source {
    final StepCounter counter = new StepCounter(step, index.keys());

    @Override
    public Batch of(Keyed probes) throws IOException {
      int[] keys = index.find(probes.key);
      Finder.Answer answer = finder.find(probes, keys);
      counter.add(probes, Vector.range(0, probes.size), keys, answer);
      return answer.values;
    }
  }

  /**
   * Returns what became of the step's own rows, if kept leader rows have the keys with these ids.
   */
  public StepCounts ownRows(BitSet wanted) {
    return StepCounts.ofRows(index, finder, wanted);
  }
}
