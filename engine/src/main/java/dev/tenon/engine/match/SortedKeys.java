package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@code sort-run} joiner: a merge of two sides that are sorted by key, holding one key's rows.
 */
final class SortedKeys implements Partners {
  private final KeyCursor follower;
  private final Rule rule;
  private final RowSet eligible;
  private final Bytes key = new Bytes();
  private final List<KeyRow> group = new ArrayList<>();
  private boolean more;
  private int size;
  private int next;

  SortedKeys(Keys followers, Rule rule) throws IOException {
    this.follower = followers.open();
    this.rule = rule;
    eligible = new RowSet(followers);
    more = follower.nextWithKey();
  }

  @Override
  public void seek(KeyRow leader) throws IOException {
    next = leader.key.length == 0 ? size : 0;
    if (leader.key.length == 0 || key.order(leader.key) == 0) {
      return;
    }
    key.clear().put(leader.key);
    size = 0;
    while (more && follower.row.key.order(key) < 0) {
      more = follower.nextWithKey();
    }
    for (; more && follower.row.key.order(key) == 0; more = follower.nextWithKey()) {
      eligible.add(follower.row.index);
      size = rule.picksLast() ? 0 : size;
      if (size == 0 || !rule.picksOne()) {
        if (size == group.size()) {
          group.add(new KeyRow());
        }
        group.get(size++).copyNumbers(follower.row);
      }
    }
  }

  @Override
  public @Nullable KeyRow next() {
    return next < size ? group.get(next++) : null;
  }

  @Override
  public void finish(LongConsumer index) {
    eligible.forEach(index);
  }
}
