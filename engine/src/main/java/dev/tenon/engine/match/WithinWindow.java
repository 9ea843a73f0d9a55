package dev.tenon.engine.match;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.Rule;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@code stream} joiner: equal keys whose times are close, with each key's follower rows in
 * time order.
 */
final class WithinWindow implements Partners {
  private final RowTable table;
  private final Index index;
  private final Rule rule;
  private final Gaps gaps;

  /**
   * Where the rule picks one: for each member, the end of the longest run of eligible ones that
   * starts there.
   */
  private final int[] eligibleUntil;

  private final @Nullable RangeMinimum firstOrLast;

  /** For each member, the gap to the nearest leader row between it and its neighbours in time. */
  private final long[] toEarlier;

  private final long[] toLater;
  private int[] found = new int[16];
  private int next;
  private int end;

  WithinWindow(RowTable table, Rule rule, Gaps gaps) {
    this.table = table;
    index = table.indexes[0];
    this.rule = rule;
    this.gaps = gaps;
    toEarlier = new long[index.size];
    Arrays.fill(toEarlier, Long.MAX_VALUE);
    toLater = toEarlier.clone();
    eligibleUntil = new int[rule.picksOne() ? index.size : 0];
    firstOrLast =
        rule.picksOne()
            ? new RangeMinimum(
                index.size, at -> rule.picksLast() ? ~table.rowAt(0, at) : table.rowAt(0, at))
            : null;
  }

  @Override
  public void expect(KeyRow[] leaders, int count) {
    table.expect(leaders, count);
  }

  @Override
  public void seek(KeyRow leader) {
    next = 0;
    end = 0;
    int group = table.find(leader);
    if (group == Index.ABSENT) {
      return;
    }
    int after = index.firstFrom(group, leader.micros, leader.nanos);
    if (after < index.start(group + 1)) {
      toEarlier[after] = Math.min(toEarlier[after], time(after) - leader.micros);
    }
    if (after > index.start(group)) {
      toLater[after - 1] = Math.min(toLater[after - 1], leader.micros - time(after - 1));
    }
    int from = index.firstFrom(group, leader.micros - rule.before(), leader.nanos);
    end = index.firstFrom(group, leader.micros + rule.after(), leader.nanos + 1) - from;
    if (firstOrLast != null && end > 0) {
      eligibleUntil[from] = Math.max(eligibleUntil[from], from + end);
      int least = firstOrLast.of(from, from + end);
      found[0] = least < 0 ? ~least : least;
      end = 1;
      return;
    }
    if (found.length < end) {
      found = new int[end * 2];
    }
    for (int at = 0; at < end; at++) {
      found[at] = table.rowAt(0, from + at);
    }
    if (end > 1) {
      Arrays.sort(found, 0, end);
    }
  }

  private long time(int member) {
    return index.times.micros[member];
  }

  @Override
  public @Nullable KeyRow next() {
    return next < end ? table.row(found[next++]) : null;
  }

  @Override
  public void finish(LongConsumer eligible) {
    for (int at = 0, until = 0; at < eligibleUntil.length; at++) {
      until = Math.max(until, eligibleUntil[at]);
      if (at < until) {
        eligible.accept(table.index(table.rowAt(0, at)));
      }
    }
    for (int group = 0; group < index.keys(); group++) {
      for (int at = index.start(group) + 1; at < index.start(group + 1); at++) {
        carry(toEarlier, at - 1, at);
      }
      for (int at = index.start(group + 1) - 2; at >= index.start(group); at--) {
        carry(toLater, at + 1, at);
      }
    }
    for (int at = 0; at < index.size; at++) {
      gaps.add(Math.min(toEarlier[at], toLater[at]));
    }
  }

  private void carry(long[] nearest, int from, int to) {
    if (nearest[from] != Long.MAX_VALUE) {
      nearest[to] = Math.min(nearest[to], nearest[from] + Math.abs(time(to) - time(from)));
    }
  }
}
