package dev.tenon.jobs.explain;

import dev.tenon.api.join.Format;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Matching;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.write.FollowerMarks;
import dev.tenon.engine.write.Pairing;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Puts one key's rows in one partition through the join's own matcher, and watches. Rows are known
 * by their place in the lists.
 */
final class Replay implements Pairing.Sink {
  private static final long MEMORY = 64 << 20;

  final FollowerMarks marks;
  private final Watcher watcher;

  /** Hears the pairs in the order of the output. */
  interface Watcher {
    void pair(int leader, int follower);
  }

  Replay(JoinPlan join, List<JoinRows.Row> leaders, List<JoinRows.Row> followers, Watcher watcher)
      throws IOException {
    this.watcher = watcher;
    Rule rule =
        new Rule(
            join.rule().joiner(),
            join.rule().duplicates(),
            join.rule().before(),
            join.rule().after(),
            1,
            Long.MAX_VALUE);
    // Negatives are drawn by a row's index, which is another here.
    JoinPlan plan =
        new JoinPlan(
            join.inputs(),
            rule,
            new JoinPlan.Negatives(0, 0),
            join.observed(),
            join.bounds(),
            List.of(),
            join.output(),
            0);
    try (Scratch.Staging staging =
        new Scratch.Staging(Storage.anywhere(), Files.createTempDirectory("tenon-explain"))) {
      Keys leaderKeys = keysOf(leaders, staging);
      Keys followerKeys = keysOf(followers, staging);
      marks = new FollowerMarks(followerKeys);
      new Pairing(plan, new Shape(Format.CSV, List.of()), 0, this, marks)
          .run(
              leaderKeys,
              new Matching(rule, MEMORY, staging, () -> {}).partners(leaderKeys, followerKeys),
              Pairing.Range.ALL,
              (fraction, rows) -> {});
    }
  }

  private static Keys keysOf(List<JoinRows.Row> rows, Scratch.Staging staging) throws IOException {
    Path file = staging.newFile();
    try (KeyWriter out = new KeyWriter(staging.storage().create(file), 1, MEMORY)) {
      for (JoinRows.Row row : rows) {
        out.append(
            0,
            RowKeys.of(Bytes.of("k"))
                .withTimes(
                    new Moments(new long[] {row.micros()}, new long[] {row.nanos()}), new long[1]));
      }
    }
    return Keys.of(staging.storage(), file, 0);
  }

  @Override
  public int accept(RowKeys leaders, Pairs records) {
    for (int at = 0; at < records.size; at++) {
      watcher.pair((int) leaders.indices[records.leaders[at]], (int) records.indices[at]);
    }
    return -1;
  }
}
