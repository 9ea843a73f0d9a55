package dev.tenon.join.match;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.BytesTable;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Pairs equal keys, with the follower in a table. */
final class EqualKeys implements Partners {
  private final RowTable table;
  private final Rule rule;
  private final BitSet groupsHit;
  private int next;
  private int end;

  EqualKeys(RowTable table, Rule rule) {
    this.table = table;
    this.rule = rule;
    groupsHit = new BitSet(table.keys.size());
  }

  @Override
  public void expect(KeyRow[] leaders, int count) {
    table.prefetch(leaders, count);
  }

  @Override
  public void seek(KeyRow leader) {
    int group = table.keys.find(leader.key);
    if (group == BytesTable.ABSENT) {
      next = end;
      return;
    }
    groupsHit.set(group);
    next =
        rule.duplicates() == JoinSpec.Duplicates.LAST
            ? table.starts[group + 1] - 1
            : table.starts[group];
    end = rule.picksOne() ? next + 1 : table.starts[group + 1];
  }

  @Override
  public @Nullable KeyRow next() {
    return next < end ? table.row(table.members[next++]) : null;
  }

  @Override
  public void forEachEligible(LongConsumer index) {
    groupsHit.stream()
        .forEach(
            group -> {
              for (int at = table.starts[group]; at < table.starts[group + 1]; at++) {
                index.accept(table.index(table.members[at]));
              }
            });
  }
}
