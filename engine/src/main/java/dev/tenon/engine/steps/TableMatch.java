package dev.tenon.engine.steps;

import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.TimeSlices;
import java.io.IOException;
import java.util.BitSet;

/** One table of a step's rows, and the leader rows that meet it. */
final class TableMatch {
  final Index index;
  final Finder finder;

  private final BuildPlan plan;
  private final Rivals rivals;
  private final Probes leaders;
  private final RivalSearch.Pass search;

  interface Taker {
    /** The keys are the table's ids, and the rows are those of the probes that the output keeps. */
    void accept(Keyed probes, int[] keys, int[] kept) throws IOException;
  }

  TableMatch(StepMatcher matcher, Keys probes, Keys input, TimeSlices.Beside beside)
      throws IOException {
    BuildLayout layout = matcher.layout();
    Step step = matcher.step();
    plan = layout.plan;
    rivals = matcher.rivals();

    index = Tables.whole(input, Tables.of(layout, matcher.number()), true);
    Tables.refuseRepeats(plan, matcher.number(), index, matcher.where());
    leaders = new Probes(probes, index, matcher.memory() / 4, matcher.keepAlive());
    finder =
        !step.isLabel()
            ? Finder.ofFeature(layout, matcher.number(), index)
            : step.credit() == StepSpec.Credit.ALL
                ? new AllCredit(plan, step, index, matcher.own())
                : new LastCredit(plan, step, index, matcher.own(), leaders);
    search = matcher.search().in(index, beside);
  }

  /** Goes through the leader rows whose key it has, and searches them for two readings too. */
  void each(Taker taker) throws IOException {
    leaders.each(
        (probes, keys) -> {
          int[] kept = plan.keptRows(probes.times.micros);
          taker.accept(probes, keys, kept);
          for (int row : rivals.none() ? new int[0] : kept) {
            search.look(probes, row, keys[row]);
          }
        });
  }

  /** Returns what became of its own rows, if kept leader rows have the keys with these ids. */
  StepCounts counts(BitSet wanted) {
    return StepCounts.ofRows(index, finder, wanted).plus(StepCounts.ofDoubts(search.doubts()));
  }
}
