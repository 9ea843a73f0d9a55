package dev.tenon.engine.match;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.bytes.Slice;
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
    Index index = table.index;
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
      int[] groups = table.find(rows);
      for (int row : KeyVectors.present(groups)) {
        int group = groups[row];
        long found = pairsOf(index, group, rows, row);
        pairs[group] = pairs[group] == 0 ? -found : Math.abs(pairs[group]) + found;
      }
    }
    for (int group = 0; group < pairs.length; group++) {
      if (index.start(group + 1) - index.start(group) > 1
          && pairs[group] > Math.min(CARRIED, rule.maxKeyPairs())
          && carried.merge(index.key(group).toString(), pairs[group], Long::sum)
              > rule.maxKeyPairs()) {
        throw refusal(index.key(group), requireNonNull(carried.get(index.key(group).toString())));
      }
    }
  }

  private long pairsOf(Index index, int group, RowKeys leaders, int row) {
    long micros = leaders.times.micros[row];
    int nanos = leaders.times.nanos(row);
    return rule.timed()
        ? index.firstFrom(group, micros + rule.after(), nanos + 1)
            - index.firstFrom(group, micros - rule.before(), nanos)
        : index.start(group + 1) - index.start(group);
  }

  private TenonException refusal(Slice key, long pairs) {
    return badInput(
        "The key '%.200s' would give %,d pairs or more, and the limit is %,d; drop its rows,"
            + " choose --duplicates first or last, or raise --max-key-pairs.",
        key, pairs, rule.maxKeyPairs());
  }

  /** Looks at a table before its pairs are made. */
  interface Check {
    void of(RowTable table, Keys leaders) throws IOException;
  }

  /**
   * Returns the same check for the slices of one key, each of which meets only some leader rows.
   */
  Check inSlices(Keys leaders, long followers) throws IOException {
    if (!threatens(followers, leaders)) {
      return (table, visitors) -> {};
    }
    long[] last = {-1};
    for (KeyCursor cursor = leaders.open(); cursor.next(); ) {
      last[0] = cursor.index();
    }
    long[] pairs = {0};
    boolean[] multiplies = {false};
    return (table, visitors) -> {
      for (KeyCursor cursor = visitors.open(); cursor.next(); ) {
        long found = pairsOf(table.index, 0, cursor.rows(), cursor.row());
        pairs[0] += found;
        multiplies[0] |= found > 0 && cursor.index() < last[0];
      }
      if (multiplies[0] && pairs[0] > rule.maxKeyPairs()) {
        throw refusal(table.index.key(0), pairs[0]);
      }
    };
  }
}
