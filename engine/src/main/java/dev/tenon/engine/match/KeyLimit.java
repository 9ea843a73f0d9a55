package dev.tenon.engine.match;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.BytesTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Refuses a key that repeats on both sides so often that its pairs would fill the disk, before any
 * of them is written.
 */
final class KeyLimit {
  /** Smaller counts are not carried from one table of a spilled bucket to the next. */
  private static final int CARRIED = 10_000;

  private final Rule rule;
  private final Map<String, Long> carried = new HashMap<>();

  KeyLimit(Rule rule) {
    this.rule = rule;
  }

  /** Whether groups of this many follower rows could pass the limit. */
  boolean threatens(long followers, Keys leaders) {
    return rule.multiplies()
        && followers > 1
        && (double) followers * leaders.rows() > rule.maxKeyPairs();
  }

  /** The follower's rows are all that the table's keys can have, in this table and others. */
  void check(RowTable table, Keys leaders, long followers) throws IOException {
    Groups groups = table.groups[0];
    int largest = groups.largest();
    if (largest < 2 || !threatens(followers > table.rows ? followers : largest, leaders)) {
      return;
    }
    // Only a leader's second row of a key multiplies anything. The sign says whether there was one.
    long[] pairs = new long[groups.keys.size()];
    for (KeyCursor cursor = leaders.open(); cursor.next(); ) {
      int group = table.find(cursor.row, 0);
      if (group != BytesTable.ABSENT) {
        long found =
            rule.timed()
                ? groups.firstFrom(
                        group, table.times, cursor.row.micros + rule.after(), cursor.row.nanos + 1)
                    - groups.firstFrom(
                        group, table.times, cursor.row.micros - rule.before(), cursor.row.nanos)
                : groups.start(group + 1) - groups.start(group);
        pairs[group] = pairs[group] == 0 ? -found : Math.abs(pairs[group]) + found;
      }
    }
    for (int group = 0; group < pairs.length; group++) {
      if (groups.start(group + 1) - groups.start(group) > 1
          && pairs[group] > Math.min(CARRIED, rule.maxKeyPairs())
          && carried.merge(groups.keys.text(group), pairs[group], Long::sum) > rule.maxKeyPairs()) {
        throw badInput(
            "The key '%.200s' would give %,d pairs or more, and the limit is %,d; drop its rows,"
                + " choose --duplicates first or last, or raise --max-key-pairs.",
            groups.keys.text(group), carried.get(groups.keys.text(group)), rule.maxKeyPairs());
      }
    }
  }
}
