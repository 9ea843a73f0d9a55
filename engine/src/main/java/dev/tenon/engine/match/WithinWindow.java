package dev.tenon.engine.match;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;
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

  WithinWindow(RowTable table, Rule rule, Gaps gaps) {
    this.table = table;
    index = table.index;
    this.rule = rule;
    this.gaps = gaps;
    toEarlier = new long[index.size];
    Arrays.fill(toEarlier, Long.MAX_VALUE);
    toLater = toEarlier.clone();
    eligibleUntil = new int[rule.picksOne() ? index.size : 0];
    firstOrLast =
        rule.picksOne()
            ? new RangeMinimum(
                index.size, at -> rule.picksLast() ? ~table.rowAt(at) : table.rowAt(at))
            : null;
  }

  @Override
  public void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    int[] groups = table.find(leaders);
    for (int row : KeyVectors.present(groups)) {
      int count = search(groups[row], leaders.times.micros[row], leaders.times.nanos(row));
      for (int at = 0; at < count; at++) {
        table.pair(row, found[at], taker);
      }
    }
    table.flush(taker);
  }

  /** Puts one leader row's partners into {@link #found}, and returns their number. */
  private int search(int group, long micros, int nanos) {
    int after = index.firstFrom(group, micros, nanos);
    if (after < index.start(group + 1)) {
      toEarlier[after] = Math.min(toEarlier[after], time(after) - micros);
    }
    if (after > index.start(group)) {
      toLater[after - 1] = Math.min(toLater[after - 1], micros - time(after - 1));
    }
    int from = index.firstFrom(group, micros - rule.before(), nanos);
    int count = index.firstFrom(group, micros + rule.after(), nanos + 1) - from;
    if (firstOrLast != null && count > 0) {
      eligibleUntil[from] = Math.max(eligibleUntil[from], from + count);
      int least = firstOrLast.of(from, from + count);
      found[0] = least < 0 ? ~least : least;
      return 1;
    }
    if (found.length < count) {
      found = new int[count * 2];
    }
    for (int at = 0; at < count; at++) {
      found[at] = table.rowAt(from + at);
    }
    if (count > 1) {
      Arrays.sort(found, 0, count);
    }
    return count;
  }

  private long time(int member) {
    return index.times.micros[member];
  }

  @Override
  public void finish(LongConsumer eligible) {
    for (int at = 0, until = 0; at < eligibleUntil.length; at++) {
      until = Math.max(until, eligibleUntil[at]);
      if (at < until) {
        eligible.accept(table.indexOf(table.rowAt(at)));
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
