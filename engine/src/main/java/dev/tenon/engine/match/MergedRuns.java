package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Pairs that were spilled, back in the leader's order and then the follower's. A pair's tag is the
 * number of its key, unless that is 0.
 */
final class MergedRuns implements Partners {
  private final PriorityQueue<KeyCursor> runs =
      new PriorityQueue<>(
          (one, other) ->
              one.row.partner != other.row.partner
                  ? Long.compare(one.row.partner, other.row.partner)
                  : Long.compare(one.row.index, other.row.index));
  private final Rule rule;
  private final RowSet eligible;
  private final KeyRow taken = new KeyRow();
  private long leader;
  private int keyNumber;

  MergedRuns(List<KeyCursor> cursors, Rule rule, RowSet eligible) throws IOException {
    this.rule = rule;
    this.eligible = eligible;
    for (KeyCursor cursor : cursors) {
      if (cursor.next()) {
        runs.add(cursor);
      }
    }
  }

  @Override
  public void seek(KeyRow row) throws IOException {
    leader = row.index;
    while (!runs.isEmpty() && runs.element().row.partner < leader) {
      take();
    }
  }

  @Override
  public @Nullable KeyRow next() throws IOException {
    if (!more()) {
      return null;
    }
    take();
    // Each run made its own pick, so one is left to make among the runs.
    while (rule.picksLast() && more()) {
      take();
    }
    if (rule.picksOne()) {
      leader = -1;
    }
    return taken;
  }

  private boolean more() {
    return !runs.isEmpty() && runs.element().row.partner == leader;
  }

  private void take() throws IOException {
    KeyCursor first = runs.remove();
    taken.copyNumbers(first.row);
    keyNumber = first.row.tags.length == 0 ? 0 : first.row.tags.array[first.row.tags.offset];
    if (first.next()) {
      runs.add(first);
    }
  }

  @Override
  public int keyNumber() {
    return keyNumber;
  }

  @Override
  public void finish(LongConsumer index) {
    eligible.forEach(index);
  }
}
