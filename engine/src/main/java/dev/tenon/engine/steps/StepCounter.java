package dev.tenon.engine.steps;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.match.Gaps;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Counts what leader rows have found in one table. */
final class StepCounter {

  private final boolean timed;
  private final Gaps ages = new Gaps();

  /** A bit for each key. The first word is for the absent one, which spares a branch. */
  private final long[] wanted;

  private long[] gaps = {};
  private long found;

  StepCounter(Step step, int keys) {
    timed = step.kind() != Step.Kind.LOOKUP;
    wanted = new long[2 + keys / Long.SIZE];
  }

  /** Counts the rows that are kept. */
  void add(Keyed probes, int[] kept, int[] keys, Finder.Answer answer) {
    gaps = gaps.length > kept.length ? gaps : new long[kept.length + 1];
    for (int row : kept) {
      wanted[1 + (keys[row] >> 6)] |= 1L << keys[row];
    }
    int count = 0;
    for (int row : kept) {
      gaps[count] = Math.abs(probes.times.micros[row] - answer.times.micros[row]);
      count += (int) (-answer.rows[row] >>> 63);
    }
    found += count;
    ages.addAll(gaps, timed ? count : 0);
  }

  /** Returns the ids of the keys that kept rows have. */
  BitSet wanted() {
    return BitSet.valueOf(Arrays.copyOfRange(wanted, 1, wanted.length));
  }

  StepCounts counts() {
    return new StepCounts(found, ages.byWindow(), 0, 0, 0, 0, List.of(), List.of());
  }
}
