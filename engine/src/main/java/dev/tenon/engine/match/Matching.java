package dev.tenon.engine.match;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * Sets up the search for partners. A follower that does not fit in memory is split by hash, along
 * with the leader; a bucket that still does not fit is taken a table at a time. Each table's pairs
 * go to a file, and the files are merged back into order.
 */
public final class Matching {
  private static final int MAX_BUCKETS = 1024;

  private static final int RUN_BUFFER = 32 << 10;

  /** Complete once the partners have finished. */
  public final Gaps gaps = new Gaps();

  private final Rule rule;
  private final KeyLimit limit;
  private final long memory;
  private final Path scratch;
  private final Runnable keepAlive;

  /** {@code keepAlive} is called now and then, and may throw to stop the work. */
  public Matching(Rule rule, long memory, Path scratch, Runnable keepAlive) {
    this.rule = rule;
    limit = new KeyLimit(rule);
    this.memory = memory;
    this.scratch = scratch;
    this.keepAlive = keepAlive;
  }

  public Partners partners(Keys leader, Keys follower) throws IOException {
    if (rule.keys() > 1 && rule.joiner() == Rule.Joiner.EXACT) {
      return keyByKey(leader, follower);
    }
    // A key with many rows is left to the tables, which spill, and give the same pairs.
    if (rule.joiner() == Rule.Joiner.SORT_RUN && mergeable(leader, follower)) {
      return new SortedKeys(follower, rule);
    }
    int capacity = RowTable.capacity(rule, follower, memory);
    if (follower.rows() <= capacity) {
      return inMemory(
          new RowTable(rule, follower.open(), (int) follower.rows()), leader, follower.rows());
    }
    // A quarter more than the least, since buckets are not even. A row with several keys has no one
    // bucket.
    int buckets =
        rule.keys() > 1 ? 1 : (int) Math.min(MAX_BUCKETS, follower.rows() * 5 / 4 / capacity + 1);
    Storage storage = leader.storage();
    Path leaderFile = split(leader, buckets);
    Path followerFile = split(follower, buckets);
    RowSet eligible = new RowSet(follower);
    List<Segment> runs = new ArrayList<>();
    for (int bucket = 0; bucket < buckets; bucket++) {
      Keys leaders = Keys.of(storage, leaderFile, bucket);
      Keys followers = Keys.of(storage, followerFile, bucket);
      KeyCursor cursor = followers.open();
      for (long left = followers.rows(); left > 0; left -= capacity) {
        Partners partners =
            inMemory(
                new RowTable(rule, cursor, (int) Math.min(left, capacity)),
                leaders,
                followers.rows());
        runs.addAll(writeRun(leaders, partners, 0).segments());
        partners.finish(eligible::add);
      }
    }
    storage.delete(leaderFile);
    storage.delete(followerFile);
    return new MergedRuns(new Keys(leader.storage(), runs), rule, eligible);
  }

  /** One search for each key, among the leader rows that the keys before it have left. */
  private Partners keyByKey(Keys leader, Keys follower) throws IOException {
    RowSet matched = new RowSet(leader);
    RowSet eligible = new RowSet(follower);
    List<Segment> runs = new ArrayList<>();
    for (int key = 0; key < rule.keys(); key++) {
      Keys leaders = byKey(leader, key, matched);
      Partners partners =
          new Matching(rule.withOneKey(), memory, scratch, keepAlive)
              .partners(leaders, byKey(follower, key, new RowSet(follower)));
      Keys run = writeRun(leaders, partners, key);
      partners.finish(eligible::add);
      Keyed.Cursor cursor = run.batches();
      for (Keyed pairs; (pairs = cursor.next()) != null; ) {
        Arrays.stream(pairs.origins).forEach(matched::add);
      }
      runs.addAll(run.segments());
    }
    return new MergedRuns(new Keys(leader.storage(), runs), rule, eligible);
  }

  /** The rows that have the key of this number, with no other key. */
  public Keys byKey(Keys keys, int number, RowSet leftOut) throws IOException {
    Path file = newFile();
    try (KeyWriter out = new KeyWriter(keys.storage().create(file), 1, RUN_BUFFER)) {
      KeyCursor cursor = keys.open();
      for (RowKeys all; (all = cursor.nextRows()) != null; keepAlive.run()) {
        RowKeys rows = all.withKeys(RowTable.keys(all, rule, number), null);
        out.add(
            0,
            rows.filter(row -> rows.keys.entry(row) >= 0 && !leftOut.contains(rows.indices[row])));
      }
    }
    return Keys.of(keys.storage(), file, 0);
  }

  private boolean mergeable(Keys leader, Keys follower) throws IOException {
    long longest = rule.picksOne() ? 1 : longestRun(follower);
    return longest <= SortedKeys.MOST_ROWS
        && (!limit.threatens(longest, leader)
            || longest * longestRun(leader) <= rule.maxKeyPairs());
  }

  private static long longestRun(Keys sorted) throws IOException {
    Bytes last = new Bytes();
    long longest = 0;
    long run = 0;
    for (KeyCursor cursor = sorted.open(); cursor.nextWithKey(); last.clear().put(cursor.key())) {
      run = cursor.key().order(last) == 0 ? run + 1 : 1;
      longest = Math.max(longest, run);
    }
    return longest;
  }

  private Partners inMemory(RowTable table, Keys leaders, long followers) throws IOException {
    limit.check(table, leaders, followers);
    return switch (rule.joiner()) {
      case STREAM -> new WithinWindow(table, rule, gaps);
      case ATTRIBUTION -> new LatestBefore(table, rule, leaders, gaps, keepAlive);
      case EXACT, SORT_RUN -> new EqualKeys(table, rule);
    };
  }

  private Path split(Keys keys, int buckets) throws IOException {
    Path file = newFile();
    try (KeyWriter out = new KeyWriter(keys.storage().create(file), buckets, memory / 2)) {
      KeyCursor cursor = keys.open();
      for (RowKeys rows; (rows = cursor.nextRows()) != null; keepAlive.run()) {
        int[] parts = KeyVectors.partitions(rows.keys, buckets, 0);
        for (int row = 0; row < rows.size; row++) {
          out.add(parts[row], rows, row);
        }
      }
    }
    return file;
  }

  private Keys writeRun(Keys leaders, Partners partners, int firstTurn) throws IOException {
    Path file = newFile();
    try (BatchFileWriter out = new BatchFileWriter(leaders.storage().create(file), 1, RUN_BUFFER)) {
      KeyCursor cursor = leaders.open();
      for (RowKeys next; (next = cursor.nextRows()) != null; keepAlive.run()) {
        RowKeys rows = next;
        partners.find(rows, pairs -> out.add(0, MergedRuns.toRun(rows, pairs, firstTurn)));
      }
    }
    return Keys.of(leaders.storage(), file, 0);
  }

  private Path newFile() {
    return scratch.resolve(UUID.randomUUID() + ".spill");
  }
}
