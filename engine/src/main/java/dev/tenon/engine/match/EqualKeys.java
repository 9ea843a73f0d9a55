package dev.tenon.engine.match;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.Rule;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The {@code exact} joiner: equal keys, with the follower in a table. */
final class EqualKeys implements Partners {
  private final RowTable table;
  private final Index index;
  private final Rule rule;
  private final BitSet groupsHit = new BitSet();
  private int next;
  private int end;

  EqualKeys(RowTable table, Rule rule) {
    this.table = table;
    index = table.indexes[0];
    this.rule = rule;
  }

  @Override
  public void expect(KeyRow[] leaders, int count) {
    table.expect(leaders, count);
  }

  @Override
  public void seek(KeyRow leader) {
    int group = table.find(leader);
    if (group == Index.ABSENT) {
      next = end;
      return;
    }
    if (rule.picksOne()) {
      groupsHit.set(group);
    }
    next = rule.picksLast() ? index.start(group + 1) - 1 : index.start(group);
    end = rule.picksOne() ? next + 1 : index.start(group + 1);
  }

  @Override
  public @Nullable KeyRow next() {
    return next < end ? table.row(table.rowAt(0, next++)) : null;
  }

  @Override
  public void finish(LongConsumer eligible) {
    groupsHit.stream()
        .forEach(
            group -> {
              for (int at = index.start(group); at < index.start(group + 1); at++) {
                eligible.accept(table.index(table.rowAt(0, at)));
              }
            });
  }
}
