package dev.tenon.engine.match;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.plan.Rule;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sets up the search for partners: in one table, or through a {@link Spill}. */
public final class Matching {

  private static final int RUN_BUFFER = 32 << 10;

  /** Complete once the partners have finished. */
  public final Gaps gaps = new Gaps();

  /** It writes the files of pairs, of which many are read at once. */
  final Splitter runs;

  private final Gaps.Taker nearest;
  private final Rule rule;
  final KeyLimit limit;
  private final long memory;
  private final Scratch.Staging staging;
  private final Runnable keepAlive;

  /** {@code keepAlive} is called now and then, and may throw to stop the work. */
  public Matching(Rule rule, long memory, Scratch.Staging staging, Runnable keepAlive) {
    this(rule, memory, staging, keepAlive, null);
  }

  /** The taker, if there is one, gets the gaps of an attribution in place of {@link #gaps}. */
  private Matching(
      Rule rule,
      long memory,
      Scratch.Staging staging,
      Runnable keepAlive,
      Gaps.@Nullable Taker taker) {
    nearest = taker != null ? taker : (index, gap) -> gaps.add(gap);
    this.rule = rule;
    limit = new KeyLimit(rule);
    this.memory = memory;
    this.staging = staging;
    runs = new Splitter(staging, RUN_BUFFER, keepAlive);
    this.keepAlive = keepAlive;
  }

  public Partners partners(Keys leader, Keys follower) throws IOException {
    if (rule.keys() > 1) {
      return rule.timed() ? attributeKeyByKey(leader, follower) : keyByKey(leader, follower);
    }
    // A key with many rows is left to the tables, which spill, and give the same pairs.
    if (rule.joiner() == Rule.Joiner.SORT_RUN && mergeable(leader, follower)) {
      return new SortedKeys(follower, rule);
    }
    int capacity = RowTable.capacity(rule, follower, memory);
    if (follower.rows() <= capacity) {
      RowTable table = new RowTable(rule, follower.open(), (int) follower.rows());
      limit.check(table, leader, follower.rows());
      return inMemory(table, leader);
    }
    return new Spill(
            this, rule, new Splitter(staging, memory / 2, keepAlive), capacity, leader, follower)
        .run();
  }

  /** One search for each key, among the leader rows that the keys before it have left. */
  private Partners keyByKey(Keys leader, Keys follower) throws IOException {
    RowSet matched = new RowSet(leader);
    RowSet eligible = new RowSet(follower);
    List<Segment> found = new ArrayList<>();
    for (int key = 0; key < rule.keys(); key++) {
      Keys leaders = byKey(leader, key, matched);
      Partners partners =
          new Matching(rule.withOneKey(), memory, staging, keepAlive)
              .partners(leaders, byKey(follower, key, new RowSet(follower)));
      Keys run = writeRun(leaders, partners, key, UnaryOperator.identity());
      partners.finish(eligible::add);
      Keyed.Cursor cursor = run.batches();
      for (Keyed pairs; (pairs = cursor.next()) != null; ) {
        Arrays.stream(pairs.origins).forEach(matched::add);
      }
      found.addAll(run.segments());
    }
    return new MergedRuns(new Keys(leader.storage(), found), rule, eligible);
  }

  /**
   * One attribution for each key. A follower row keeps the pair of the first key that gives it one.
   */
  private Partners attributeKeyByKey(Keys leader, Keys follower) throws IOException {
    RowSet paired = new RowSet(follower);
    Gaps.Least least = gaps.new Least(follower);
    PairOrder order = new PairOrder(leader, follower, runs);
    List<Segment> found = new ArrayList<>();
    for (int key = 0; key < rule.keys(); key++) {
      Keys leaders = byKey(leader, key, new RowSet(leader));
      Partners partners =
          new Matching(rule.withOneKey(), memory, staging, keepAlive, least)
              .partners(leaders, byKey(follower, key, new RowSet(follower)));
      found.addAll(
          writeRun(
                  leaders,
                  partners,
                  key,
                  pairs -> {
                    long[] indices = MergedRuns.followerIndices(pairs);
                    int[] firsts =
                        IntStream.range(0, pairs.size)
                            .filter(at -> !paired.contains(indices[at]))
                            .toArray();
                    Arrays.stream(indices).forEach(paired::add);
                    return order.numbered(pairs.pick(firsts));
                  })
              .segments());
    }
    least.finish();
    return new MergedRuns(
        new Keys(leader.storage(), order.merge(found)), rule, new RowSet(follower));
  }

  /** The rows that have the key of this number, with no other key. */
  public Keys byKey(Keys keys, int number, RowSet leftOut) throws IOException {
    Path file = staging.newFile();
    try (KeyWriter out = new KeyWriter(keys.storage().create(file), 1, RUN_BUFFER)) {
      Slice whole = new Slice();
      Slice part = new Slice();
      KeyCursor cursor = keys.open();
      for (RowKeys all; (all = cursor.nextRows()) != null; keepAlive.run()) {
        Vector several = all.keys;
        RowKeys rows =
            all.withKeys(
                KeyVectors.map(several, row -> rule.key(several.view(row, whole), number, part)),
                null);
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

  Partners inMemory(RowTable table, Keys leaders) throws IOException {
    return switch (rule.joiner()) {
      case STREAM -> new WithinWindow(table, rule, gaps);
      case ATTRIBUTION -> new LatestBefore(table, rule, leaders, nearest, keepAlive);
      case EXACT, SORT_RUN -> new EqualKeys(table, rule);
    };
  }

  /** The pairs are as {@link MergedRuns#toRun} gives them, and then as the function does. */
  Keys writeRun(Keys leaders, Partners partners, int firstTurn, UnaryOperator<Keyed> numbering)
      throws IOException {
    return runs.write(
            1,
            out -> {
              KeyCursor cursor = leaders.open();
              for (RowKeys next; (next = cursor.nextRows()) != null; keepAlive.run()) {
                RowKeys rows = next;
                partners.find(
                    rows,
                    pairs -> out.add(0, numbering.apply(MergedRuns.toRun(rows, pairs, firstTurn))));
              }
            })
        .all();
  }
}
