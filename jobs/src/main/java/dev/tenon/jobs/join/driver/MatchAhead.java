package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.match.Matching;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.FollowerMarks;
import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;
import dev.tenon.jobs.join.state.Scans;
import java.io.IOException;

/** Matches one partition of finished files, before any block is written. */
public final class MatchAhead {
  private MatchAhead() {}

  /** Stores the partition's counts, and writes nothing else. */
  public static void count(JoinAttempt attempt, int partition) throws IOException {
    if (!attempt.run.storage().exists(attempt.run.matchedFile(partition))) {
      attempt.newStaging();
      attempt.run.publish(
          into((leaders, records) -> -1, attempt, partition), attempt.run.matchedFile(partition));
    }
  }

  static Tally into(Pairing.Sink sink, JoinAttempt attempt, int partition) throws IOException {
    Scans scans = new Scans(attempt.run);
    Keys leaders = scans.keys(Side.LEADER, partition);
    Keys followers = scans.keys(Side.FOLLOWER, partition);
    FollowerMarks marks = new FollowerMarks(followers);
    Matching matching = attempt.matching();
    return new Pairing(attempt.plan, attempt.run.layout().leader(), partition, sink, marks)
        .run(
            leaders,
            matching.partners(leaders, followers),
            Pairing.Range.ALL,
            attempt.context::progress)
        .withWindows(matching.gaps)
        .plus(marks.count(attempt.plan.stats(), followers));
  }
}
