package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOConsumer;

/**
 * The {@code sort-run} joiner: a merge of two sides that are sorted by key, holding one key's rows.
 */
final class SortedKeys implements Partners {
  /** No key of the follower has more rows, unless the rule picks one. */
  static final int MOST_ROWS = 5000;

  private final KeyCursor follower;
  private final Rule rule;
  private final RowSet eligible;
  private final Bytes key = new Bytes();
  private final Pairs group = new Pairs(MOST_ROWS);
  private final Pairs pairs = new Pairs(Pairs.USUAL_SIZE);
  private boolean more;

  SortedKeys(Keys followers, Rule rule) throws IOException {
    this.follower = followers.open();
    this.rule = rule;
    eligible = new RowSet(followers);
    more = follower.nextWithKey();
  }

  @Override
  public void find(RowKeys leaders, IOConsumer<Pairs> taker) throws IOException {
    Slice leader = new Slice();
    for (int row = 0; row < leaders.size; row++) {
      if (leaders.keys.view(row, leader).length > 0 && key.order(leader) != 0) {
        key.clear().put(leader);
        loadGroup();
      }
      for (int at = 0; leader.length > 0 && at < group.size; at++) {
        pairs.add(row, group, at);
        if (pairs.isFull()) {
          pairs.drainTo(taker);
        }
      }
    }
    pairs.drainTo(taker);
  }

  private void loadGroup() throws IOException {
    group.size = 0;
    while (more && follower.key().order(key) < 0) {
      more = follower.nextWithKey();
    }
    for (; more && follower.key().order(key) == 0; more = follower.nextWithKey()) {
      eligible.add(follower.index());
      group.size = rule.picksLast() ? 0 : group.size;
      if (group.size == 0 || !rule.picksOne()) {
        RowKeys rows = follower.rows();
        int row = follower.row();
        group.add(0, rows.indices[row], rows.places[row], rows.extents[row], rows.stamps[row]);
      }
    }
  }

  @Override
  public void finish(LongConsumer index) {
    eligible.forEach(index);
  }
}
