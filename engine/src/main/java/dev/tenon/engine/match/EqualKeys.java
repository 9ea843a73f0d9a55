package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.BytesTable;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The {@code exact} joiner: equal keys, with the follower in a table. */
final class EqualKeys implements Partners {
  private final RowTable table;
  private final Groups groups;
  private final Rule rule;
  private final BitSet groupsHit = new BitSet();
  private int next;
  private int end;

  EqualKeys(RowTable table, Rule rule) {
    this.table = table;
    this.groups = table.groups[0];
    this.rule = rule;
  }

  @Override
  public void expect(KeyRow[] leaders, int count) {
    table.prefetch(leaders, count, 0);
  }

  @Override
  public void seek(KeyRow leader) {
    int group = table.find(leader, 0);
    if (group == BytesTable.ABSENT) {
      next = end;
      return;
    }
    if (rule.picksOne()) {
      groupsHit.set(group);
    }
    next = rule.picksLast() ? groups.start(group + 1) - 1 : groups.start(group);
    end = rule.picksOne() ? next + 1 : groups.start(group + 1);
  }

  @Override
  public @Nullable KeyRow next() {
    return next < end ? table.row(groups.member(next++)) : null;
  }

  @Override
  public void finish(LongConsumer eligible) {
    groupsHit.stream()
        .forEach(
            group -> {
              for (int at = groups.start(group); at < groups.start(group + 1); at++) {
                eligible.accept(table.index(groups.member(at)));
              }
            });
  }
}
