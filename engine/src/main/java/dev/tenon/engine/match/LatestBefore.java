package dev.tenon.engine.match;

import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;

/** The {@code attribution} joiner, by the rule of {@link Attribution}. */
final class LatestBefore implements Partners {

  private final RowTable table;
  private final Rule rule;
  private final long base;

  /**
   * The leader's index less the first one's, then the table's row: sorted, this is the output's
   * order.
   */
  private final long[] pairs;

  private int count;
  private int next;

  /** The index of the last leader row. */
  private long last;

  LatestBefore(RowTable table, Rule rule, Keys leaders, Gaps.Taker gaps, Runnable keepAlive)
      throws IOException {
    this.table = table;
    this.rule = rule;
    KeyCursor first = leaders.open();
    base = first.next() ? first.index() : 0;
    last = base;
    pairs = new long[table.rows];
    attribute(leaders, gaps, keepAlive);
    sortPairs(Math.toIntExact(last - base + 1));
  }

  private void attribute(Keys leaders, Gaps.Taker gaps, Runnable keepAlive) throws IOException {
    Index index = table.index;
    Attribution offers = new Attribution(index, false);
    KeyCursor cursor = leaders.open();
    for (RowKeys batch; (batch = cursor.nextRows()) != null; keepAlive.run()) {
      offer(batch, offers);
      last = batch.indices[batch.size - 1];
    }
    offers.settle();
    for (int place = 0; place < index.size; place++) {
      if (offers.owner(place) != Attribution.NOBODY) {
        int row = table.rowAt(place);
        long gap =
            index.times.micros[place]
                - offers.micros(place)
                + (index.times.nanos(place) > offers.nanos(place) ? 1 : 0);
        if (gap <= rule.after()) {
          pairs[count++] = ((long) offers.owner(place) << 32) | row;
        }
        gaps.take(table.indexOf(row), gap);
      }
    }
  }

  private void offer(RowKeys batch, Attribution offers) {
    Index index = table.index;
    Moments times = batch.times;
    long[] earliest = new long[batch.size];
    Arrays.setAll(earliest, row -> times.micros[row] - rule.before());
    int[] ids = table.find(batch);
    int[] ends = index.starts(ids, 1);
    int[] places = index.firstFrom(index.starts(ids, 0), ends, times.with(earliest), false);
    for (int row = 0; row < batch.size; row++) {
      if (places[row] < ends[row]) {
        offers.offer(
            places[row],
            times.micros[row],
            times.nanos(row),
            (int) (batch.indices[row] - base),
            -1);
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
  public void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    for (int row = 0; row < leaders.size; row++) {
      long leader = leaders.indices[row] - base;
      for (; next < count && pairs[next] >> 32 <= leader; next++) {
        if (pairs[next] >> 32 == leader) {
          table.pair(row, (int) pairs[next], taker);
        }
      }
    }
    table.flush(taker);
  }

  @Override
  public void finish(LongConsumer eligible) {}
}
