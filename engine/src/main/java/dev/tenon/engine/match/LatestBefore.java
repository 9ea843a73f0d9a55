package dev.tenon.engine.match;

import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The {@code attribution} joiner: an {@link Attribution} for each key that a row tries in turn. */
final class LatestBefore implements Partners {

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

  /** The index of the last leader row. */
  private long last;

  LatestBefore(RowTable table, Rule rule, Keys leaders, Gaps gaps, Runnable keepAlive)
      throws IOException {
    this.table = table;
    this.rule = rule;
    KeyCursor first = leaders.open();
    base = first.next() ? first.row.index : 0;
    last = base;
    pairs = new long[table.rows];
    keyNumbers = new byte[table.rows];
    long[] smallestGap = new long[table.rows];
    Arrays.fill(smallestGap, Long.MAX_VALUE);
    for (int key = 0; key < rule.keys(); key++) {
      attribute(leaders, key, smallestGap, keepAlive);
    }
    sortPairs(Math.toIntExact(last - base + 1));
    for (long gap : smallestGap) {
      gaps.add(gap);
    }
  }

  private void attribute(Keys leaders, int key, long[] smallestGap, Runnable keepAlive)
      throws IOException {
    Index index = table.indexes[key];
    Attribution offers = new Attribution(index, false);
    KeyRow[] batch = KeyRow.batch();
    KeyCursor cursor = leaders.open();
    for (int size = cursor.next(batch); size > 0; size = cursor.next(batch)) {
      int[] ids = table.find(batch, size, key);
      int[] ends = index.starts(ids, 1);
      int[] places =
          index.firstFrom(
              index.starts(ids, 0), ends, RowTable.times(batch, size, -rule.before()), false);
      for (int at = 0; at < size; at++) {
        if (places[at] < ends[at]) {
          offers.offer(
              places[at], batch[at].micros, batch[at].nanos, (int) (batch[at].index - base), -1);
        }
      }
      last = batch[size - 1].index;
      keepAlive.run();
    }
    offers.settle();
    for (int place = 0; place < index.size; place++) {
      if (offers.owner(place) != Attribution.NOBODY) {
        int row = table.rowAt(key, place);
        long gap =
            index.times.micros[place]
                - offers.micros(place)
                + (index.times.nanos(place) > offers.nanos(place) ? 1 : 0);
        // An earlier key has settled the row if its gap is within the window.
        if (gap <= rule.after() && smallestGap[row] > rule.after()) {
          pairs[count++] = ((long) offers.owner(place) << 32) | row;
          keyNumbers[row] = (byte) key;
        }
        smallestGap[row] = Math.min(smallestGap[row], gap);
      }
    }
  }

  /** Where most leader rows have a pair, counting them is faster than comparing. */
  private void sortPairs(int leaders) {
    if (leaders / 4 > count) {
      Arrays.sort(pairs, 0, count);
      return;
    }
    int[] owners = new int[table.rows];
    int[] starts = new int[leaders + 1];
    for (int at = 0; at < count; at++) {
      int owner = (int) (pairs[at] >> 32) + 1;
      owners[(int) pairs[at]] = owner;
      starts[owner]++;
    }
    for (int owner = 1; owner < leaders; owner++) {
      starts[owner] += starts[owner - 1];
    }
    for (int row = 0; row < owners.length; row++) {
      if (owners[row] > 0) {
        pairs[starts[owners[row] - 1]++] = (owners[row] - 1L) << 32 | row;
      }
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
