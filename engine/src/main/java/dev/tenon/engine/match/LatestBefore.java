package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.BytesTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@code attribution} joiner. A pass over the leader leaves each row with the first follower
 * row of its key that it could explain; going through a key's follower rows in time order then
 * carries the latest one along. So a key with many rows on both sides costs no more than others.
 */
final class LatestBefore implements Partners {
  private static final long NOBODY = -1;

  private final RowTable table;
  private final Rule rule;
  private final long base;

  /**
   * The leader's index less the first one's, then the table's row: sorted, this is the output's
   * order.
   */
  private final long[] pairs;

  /** By the table's row. */
  private final byte[] keyNumbers;

  private int count;
  private int next;
  private long leader;

  LatestBefore(RowTable table, Rule rule, Keys leaders, Gaps gaps, Runnable keepAlive)
      throws IOException {
    this.table = table;
    this.rule = rule;
    KeyCursor first = leaders.open();
    base = first.next() ? first.row.index : 0;
    pairs = new long[table.rows];
    keyNumbers = new byte[table.rows];
    long[] smallestGap = new long[table.rows];
    Arrays.fill(smallestGap, Long.MAX_VALUE);
    for (int key = 0; key < rule.keys(); key++) {
      attribute(leaders, key, smallestGap, keepAlive);
    }
    Arrays.sort(pairs, 0, count);
    for (long gap : smallestGap) {
      gaps.add(gap);
    }
  }

  private void attribute(Keys leaders, int key, long[] smallestGap, Runnable keepAlive)
      throws IOException {
    Groups groups = table.groups[key];
    // The time and the index of the leader row that each member was offered.
    long[] latest = new long[groups.start(groups.keys.size())];
    RowTimes offered = new RowTimes(latest.length);
    Arrays.fill(latest, NOBODY);
    KeyRow[] batch = KeyRow.batch();
    KeyCursor cursor = leaders.open();
    for (int size = cursor.next(batch); size > 0; size = cursor.next(batch)) {
      table.prefetch(batch, size, key);
      for (int at = 0; at < size; at++) {
        offer(batch[at], key, latest, offered);
      }
      keepAlive.run();
    }
    for (int group = 0; group < groups.keys.size(); group++) {
      for (int member = groups.start(group), best = -1;
          member < groups.start(group + 1);
          member++) {
        best = latest[member] == NOBODY ? best : member;
        int row = groups.member(member);
        // An earlier key has settled the row if its gap is within the window.
        if (best >= 0) {
          long gap =
              table.times.micros(row)
                  - offered.micros(best)
                  + (table.times.nanos(row) > offered.nanos(best) ? 1 : 0);
          if (gap <= rule.after() && smallestGap[row] > rule.after()) {
            pairs[count++] = ((latest[best] - base) << 32) | row;
            keyNumbers[row] = (byte) key;
          }
          smallestGap[row] = Math.min(smallestGap[row], gap);
        }
      }
    }
  }

  private void offer(KeyRow row, int key, long[] latest, RowTimes offered) {
    int group = table.find(row, key);
    if (group == BytesTable.ABSENT) {
      return;
    }
    int member =
        table.groups[key].firstFrom(group, table.times, row.micros - rule.before(), row.nanos);
    if (member < table.groups[key].start(group + 1)
        && (latest[member] == NOBODY || offered.compare(member, row.micros, row.nanos) <= 0)) {
      offered.set(member, row.micros, row.nanos);
      latest[member] = row.index;
    }
  }

  @Override
  public void seek(KeyRow row) {
    leader = row.index - base;
    while (next < count && pairs[next] >> 32 < leader) {
      next++;
    }
  }

  @Override
  public @Nullable KeyRow next() {
    return next < count && pairs[next] >> 32 == leader ? table.row((int) pairs[next++]) : null;
  }

  @Override
  public int keyNumber() {
    return keyNumbers[(int) pairs[next - 1]];
  }

  @Override
  public void finish(LongConsumer eligible) {}
}
