package dev.tenon.engine.match;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/**
 * Pairs that were spilled, back in the leader's order and then the follower's. In a run, a pair has
 * its leader row's index as its origin, and its stamp as its time.
 */
final class MergedRuns implements Partners {
  private final Answers answers;
  private final Rule rule;
  private final RowSet eligible;
  private final Pairs pairs = new Pairs(Pairs.USUAL_SIZE);

  /** Each segment is a run. Those that have pairs of one leader row are in the follower's order. */
  MergedRuns(Keys runs, Rule rule, RowSet eligible) {
    answers = new Answers(runs);
    this.rule = rule;
    this.eligible = eligible;
  }

  /** Returns some pairs as a run holds them, with their turns counted from a first one. */
  static Keyed toRun(RowKeys leaders, Pairs pairs, int firstTurn) {
    long[] origins = new long[pairs.size];
    long[] turns = new long[pairs.size];
    for (int at = 0; at < pairs.size; at++) {
      origins[at] = leaders.indices[pairs.leaders[at]];
      turns[at] = (long) firstTurn + pairs.turns[at];
    }
    return new Keyed(
        KeyVectors.nulls(pairs.size),
        new Moments(Arrays.copyOf(pairs.stamps, pairs.size), null),
        origins,
        new Batch(
            Stream.of(pairs.indices, pairs.places, pairs.extents, turns)
                .map(numbers -> new Vector(new Numbers(numbers, pairs.size), null))
                .toList(),
            pairs.size));
  }

  static long[] followerIndices(Keyed run) {
    return run.values.column(0).longs();
  }

  @Override
  public void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    for (Keyed some;
        leaders.size > 0 && (some = answers.next(leaders.indices[leaders.size - 1])) != null; ) {
      take(some, leaders, taker);
    }
    pairs.drainTo(taker);
  }

  private void take(Keyed some, RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    long[][] numbers = some.values.columns.stream().map(Vector::longs).toArray(long[][]::new);
    for (int at = 0, row = leaders.rowsBefore(some.origins[0]); at < some.size; at++) {
      while (leaders.indices[row] < some.origins[at]) {
        row++;
      }
      // Each run made its own pick, so one is left to make among the runs.
      boolean again = rule.picksOne() && pairs.size > 0 && pairs.leaders[pairs.size - 1] == row;
      if (leaders.indices[row] != some.origins[at] || (again && !rule.picksLast())) {
        continue;
      }
      pairs.size -= again ? 1 : 0;
      if (pairs.isFull()) {
        pairs.drainTo(taker);
      }
      pairs.turns[pairs.size] = (byte) numbers[3][at];
      pairs.add(row, numbers[0][at], numbers[1][at], numbers[2][at], some.times.micros[at]);
    }
  }

  @Override
  public void finish(LongConsumer index) {
    eligible.forEach(index);
  }
}
