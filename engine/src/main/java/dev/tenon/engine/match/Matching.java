package dev.tenon.engine.match;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Rule;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Sets up the search for partners. A follower that does not fit in memory is split by hash, along
 * with the leader; a bucket that still does not fit is taken a table at a time. Each table's pairs
 * go to a file, and the files are merged back into order.
 */
public final class Matching {
  private static final int MAX_BUCKETS = 1024;
  private static final int MERGED_ROWS = 5000;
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
    List<KeyCursor> runs = new ArrayList<>();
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
        runs.add(writeRun(leaders, partners, 0).open());
        partners.finish(eligible::add);
      }
    }
    storage.delete(leaderFile);
    storage.delete(followerFile);
    return new MergedRuns(runs, rule, eligible);
  }

  /** One search for each key, among the leader rows that the keys before it have left. */
  private Partners keyByKey(Keys leader, Keys follower) throws IOException {
    RowSet matched = new RowSet(leader);
    RowSet eligible = new RowSet(follower);
    List<KeyCursor> runs = new ArrayList<>();
    for (int key = 0; key < rule.keys(); key++) {
      Keys leaders = byKey(leader, key, matched);
      Partners partners =
          new Matching(rule.withOneKey(), memory, scratch, keepAlive)
              .partners(leaders, byKey(follower, key, new RowSet(follower)));
      Keys run = writeRun(leaders, partners, key);
      partners.finish(eligible::add);
      for (KeyCursor cursor = run.open(); cursor.next(); ) {
        matched.add(cursor.row.partner);
      }
      runs.add(run.open());
    }
    return new MergedRuns(runs, rule, eligible);
  }

  /** The rows that have the key of this number, with no other key. */
  public Keys byKey(Keys keys, int number, RowSet leftOut) throws IOException {
    Path file = newFile();
    KeyRow row = new KeyRow();
    Slice view = new Slice();
    try (KeyWriter out = new KeyWriter(keys.storage().create(file), 1, RUN_BUFFER)) {
      for (KeyCursor cursor = keys.open(); cursor.next(); ) {
        Slice key = rule.key(cursor.row.key, number, view);
        if (key.length > 0 && !leftOut.contains(cursor.row.index)) {
          row.copyNumbers(cursor.row);
          row.key.set(key.array, key.offset, key.length);
          out.add(0, row);
        }
        if (cursor.row.index % Progress.EVERY == 0) {
          keepAlive.run();
        }
      }
    }
    return Keys.of(keys.storage(), file, 0);
  }

  private boolean mergeable(Keys leader, Keys follower) throws IOException {
    long longest = rule.picksOne() ? 1 : longestRun(follower);
    return longest <= MERGED_ROWS
        && (!limit.threatens(longest, leader)
            || longest * longestRun(leader) <= rule.maxKeyPairs());
  }

  private static long longestRun(Keys sorted) throws IOException {
    Bytes last = new Bytes();
    long longest = 0;
    long run = 0;
    for (KeyCursor cursor = sorted.open(); cursor.nextWithKey(); last.clear().put(cursor.row.key)) {
      run = cursor.row.key.order(last) == 0 ? run + 1 : 1;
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
      for (KeyCursor cursor = keys.open(); cursor.next(); ) {
        out.add(Math.floorMod(BytesTable.hash(cursor.row.key), buckets), cursor.row);
        if (cursor.row.index % Progress.EVERY == 0) {
          keepAlive.run();
        }
      }
    }
    return file;
  }

  private Keys writeRun(Keys leaders, Partners partners, int firstKey) throws IOException {
    byte[] keyNumber = new byte[1];
    keepAlive.run();
    Path file = newFile();
    try (KeyWriter out = new KeyWriter(leaders.storage().create(file), 1, RUN_BUFFER)) {
      for (KeyCursor cursor = leaders.open(); cursor.next(); ) {
        partners.seek(cursor.row);
        for (KeyRow partner = partners.next(); partner != null; partner = partners.next()) {
          partner.partner = cursor.row.index;
          keyNumber[0] = (byte) (firstKey + partners.keyNumber());
          partner.tags.set(keyNumber, 0, keyNumber[0] == 0 ? 0 : 1);
          out.add(0, partner);
        }
      }
    }
    return Keys.of(leaders.storage(), file, 0);
  }

  private Path newFile() {
    return scratch.resolve(UUID.randomUUID() + ".spill");
  }
}
