package dev.tenon.engine.match;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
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
    Index index = table.indexes[0];
    int largest = 0;
    for (int key = 0; index.size > index.keys() && key < index.keys(); key++) {
      largest = Math.max(largest, index.start(key + 1) - index.start(key));
    }
    if (largest < 2 || !threatens(followers > table.rows ? followers : largest, leaders)) {
      return;
    }
    // Only a leader's second row of a key multiplies anything. The sign says whether there was one.
    long[] pairs = new long[index.keys()];
    KeyCursor cursor = leaders.open();
    for (RowKeys rows; (rows = cursor.nextRows()) != null; ) {
      int[] groups = table.find(rows, 0);
      for (int row : KeyVectors.present(groups)) {
        int group = groups[row];
        long micros = rows.times.micros[row];
        int nanos = rows.times.nanos(row);
        long found =
            rule.timed()
                ? index.firstFrom(group, micros + rule.after(), nanos + 1)
                    - index.firstFrom(group, micros - rule.before(), nanos)
                : index.start(group + 1) - index.start(group);
        pairs[group] = pairs[group] == 0 ? -found : Math.abs(pairs[group]) + found;
      }
    }
    for (int group = 0; group < pairs.length; group++) {
      if (index.start(group + 1) - index.start(group) > 1
          && pairs[group] > Math.min(CARRIED, rule.maxKeyPairs())
          && carried.merge(index.key(group).toString(), pairs[group], Long::sum)
              > rule.maxKeyPairs()) {
        throw badInput(
            "The key '%.200s' would give %,d pairs or more, and the limit is %,d; drop its rows,"
                + " choose --duplicates first or last, or raise --max-key-pairs.",
            index.key(group).toString(),
            carried.get(index.key(group).toString()),
            rule.maxKeyPairs());
      }
    }
  }
}
