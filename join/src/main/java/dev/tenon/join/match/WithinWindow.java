package dev.tenon.join.match;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.BytesTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@code stream} joiner: equal keys whose times are close, with each key's follower rows in
 * time order.
 */
final class WithinWindow implements Partners {
  private final RowTable table;
  private final Groups groups;
  private final Rule rule;
  private final Gaps gaps;

  /** By place among the members. */
  private final BitSet eligible = new BitSet();

  /** For each member, the gap to the nearest leader row between it and its neighbours in time. */
  private final long[] toEarlier;

  private final long[] toLater;
  private int[] found = new int[16];
  private int next;
  private int end;

  WithinWindow(RowTable table, Rule rule, Gaps gaps) {
    this.table = table;
    this.groups = table.groups[0];
    this.rule = rule;
    this.gaps = gaps;
    toEarlier = new long[table.rows];
    Arrays.fill(toEarlier, Long.MAX_VALUE);
    toLater = toEarlier.clone();
  }

  @Override
  public void expect(KeyRow[] leaders, int count) {
    table.prefetch(leaders, count, 0);
  }

  @Override
  public void seek(KeyRow leader) {
    next = 0;
    end = 0;
    int group = table.find(leader, 0);
    if (group == BytesTable.ABSENT) {
      return;
    }
    int after = groups.firstFrom(group, table.times, leader.micros);
    if (after < groups.start(group + 1)) {
      toEarlier[after] = Math.min(toEarlier[after], time(after) - leader.micros);
    }
    if (after > groups.start(group)) {
      toLater[after - 1] = Math.min(toLater[after - 1], leader.micros - time(after - 1));
    }
    int from = groups.firstFrom(group, table.times, leader.micros - rule.before());
    end = groups.firstFrom(group, table.times, leader.micros + rule.after() + 1) - from;
    if (found.length < end) {
      found = new int[end * 2];
    }
    for (int at = 0; at < end; at++) {
      found[at] = groups.member(from + at);
    }
    if (end > 1) {
      Arrays.sort(found, 0, end);
    }
    if (rule.picksOne() && end > 0) {
      eligible.set(from, from + end);
      next = rule.duplicates() == JoinSpec.Duplicates.LAST ? end - 1 : 0;
      end = next + 1;
    }
  }

  private long time(int member) {
    return table.times[groups.member(member)];
  }

  @Override
  public @Nullable KeyRow next() {
    return next < end ? table.row(found[next++]) : null;
  }

  @Override
  public void finish(LongConsumer index) {
    eligible.stream().forEach(member -> index.accept(table.index(groups.member(member))));
    for (int group = 0; group < groups.keys.size(); group++) {
      for (int at = groups.start(group) + 1; at < groups.start(group + 1); at++) {
        carry(toEarlier, at - 1, at);
      }
      for (int at = groups.start(group + 1) - 2; at >= groups.start(group); at--) {
        carry(toLater, at + 1, at);
      }
    }
    for (int at = 0; at < table.rows; at++) {
      gaps.add(Math.min(toEarlier[at], toLater[at]));
    }
  }

  private void carry(long[] nearest, int from, int to) {
    if (nearest[from] != Long.MAX_VALUE) {
      nearest[to] = Math.min(nearest[to], nearest[from] + Math.abs(time(to) - time(from)));
    }
  }
}
