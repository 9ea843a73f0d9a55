package dev.tenon.engine.match;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.HotKey;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Matches a follower that does not fit in memory. Both sides are split by hash, and one key that
 * still does not fit is cut by time. Each table's pairs go to a file, a run, for {@link
 * MergedRuns}.
 */
final class Spill {
  private static final int MAX_BUCKETS = 1024;

  private final Matching matching;
  private final Rule rule;
  private final Splitter splitter;

  /** So many rows fit in a table. */
  private final int capacity;

  private final Keys leader;
  private final Keys follower;
  private final RowSet eligible;

  Spill(Matching matching, Rule rule, Splitter splitter, int capacity, Keys leader, Keys follower) {
    this.matching = matching;
    this.rule = rule;
    this.splitter = splitter;
    this.capacity = capacity;
    this.leader = leader;
    this.follower = follower;
    eligible = new RowSet(follower);
  }

  Partners run() throws IOException {
    // There are a quarter more than the least, since buckets are not even.
    int buckets = (int) Math.min(MAX_BUCKETS, follower.rows() * 5 / 4 / capacity + 1);
    List<Segment> runs = new ArrayList<>();
    try (Splitter.Parts leaders = split(leader, buckets);
        Splitter.Parts followers = split(follower, buckets)) {
      for (int bucket = 0; bucket < buckets; bucket++) {
        runs.addAll(matchBucket(leaders.part(bucket), followers.part(bucket)));
      }
    }
    return new MergedRuns(new Keys(leader.storage(), runs), rule, eligible);
  }

  /** Leaves out the rows that have no key. */
  private Splitter.Parts split(Keys keys, int buckets) throws IOException {
    Path file = splitter.staging().newFile();
    try (KeyWriter out = new KeyWriter(keys.storage().create(file), buckets, splitter.memory())) {
      KeyCursor cursor = keys.open();
      for (RowKeys rows; (rows = cursor.nextRows()) != null; splitter.keepAlive().run()) {
        int[] parts = KeyVectors.partitions(rows.keys, buckets, 0);
        for (int row = 0; row < rows.size; row++) {
          if (rows.keys.entry(row) >= 0) {
            out.add(parts[row], rows, row);
          }
        }
      }
    }
    return new Splitter.Parts(keys.storage(), file, buckets);
  }

  private List<Segment> matchBucket(Keys leaders, Keys followers) throws IOException {
    if (followers.rows() <= 2L * capacity) {
      return matchTables(leaders, followers);
    }
    HotKey hot = new HotKey(followers, splitter);
    try (Splitter.Parts theirs = splitter.split(followers, 2, hot::parts)) {
      if (theirs.part(HotKey.OWN).rows() <= capacity / 2) {
        return matchTables(leaders, followers);
      }
      try (Splitter.Parts ours = splitter.split(leaders, 2, hot::parts)) {
        List<Segment> runs = sweep(ours.part(HotKey.OWN), theirs.part(HotKey.OWN));
        runs.addAll(matchBucket(ours.part(HotKey.OTHERS), theirs.part(HotKey.OTHERS)));
        return runs;
      }
    }
  }

  private List<Segment> matchTables(Keys leaders, Keys followers) throws IOException {
    return matchTables(
        leaders,
        followers,
        (table, all) -> matching.limit.check(table, all, followers.rows()),
        UnaryOperator.identity());
  }

  private List<Segment> matchTables(
      Keys leaders, Keys followers, KeyLimit.Check check, UnaryOperator<Keyed> numbering)
      throws IOException {
    List<Segment> runs = new ArrayList<>();
    KeyCursor cursor = followers.open();
    for (long left = followers.rows(); left > 0; left -= capacity) {
      RowTable table = new RowTable(rule, cursor, (int) Math.min(left, capacity));
      check.of(table, leaders);
      Partners partners = matching.inMemory(table, leaders);
      runs.addAll(matching.writeRun(leaders, partners, 0, numbering).segments());
      partners.finish(eligible::add);
    }
    return runs;
  }

  /**
   * Matches one key slice by slice. Slices are not in the follower's order, so their runs are
   * merged into one by the indices of both sides.
   */
  private List<Segment> sweep(Keys leaders, Keys followers) throws IOException {
    List<Segment> runs = new ArrayList<>();
    PairOrder order = new PairOrder(leader, follower, matching.runs);
    KeyLimit.Check check = matching.limit.inSlices(leaders, followers.rows());
    try (TimeSlices slices = new TimeSlices(followers, batch -> batch.size, capacity, splitter);
        Splitter.Parts visitors =
            slices.route(leaders, new JoinVisits(rule, slices, leaders, splitter))) {
      for (int slice = 0; slice < slices.count; slice++) {
        runs.addAll(matchTables(visitors.part(slice), slices.rows(slice), check, order::numbered));
      }
    }
    return order.merge(runs);
  }
}
