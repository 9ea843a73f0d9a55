package dev.tenon.engine.match;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;

/** The {@code exact} joiner: equal keys, with the follower in a table. */
final class EqualKeys implements Partners {
  private final RowTable table;
  private final Index index;
  private final Rule rule;
  private final BitSet groupsHit = new BitSet();

  EqualKeys(RowTable table, Rule rule) {
    this.table = table;
    index = table.index;
    this.rule = rule;
  }

  @Override
  public void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    int[] groups = table.find(leaders);
    int[] starts = index.starts(groups, 0);
    int[] ends = index.starts(groups, 1);
    for (int row : KeyVectors.present(groups)) {
      if (rule.picksOne()) {
        groupsHit.set(groups[row]);
      }
      int from = rule.picksLast() ? ends[row] - 1 : starts[row];
      for (int place = from, end = rule.picksOne() ? from + 1 : ends[row]; place < end; place++) {
        table.pair(row, table.rowAt(place), taker);
      }
    }
    table.flush(taker);
  }

  @Override
  public void finish(LongConsumer eligible) {
    groupsHit.stream()
        .forEach(
            group -> {
              for (int at = index.start(group); at < index.start(group + 1); at++) {
                eligible.accept(table.indexOf(table.rowAt(at)));
              }
            });
  }
}
