package dev.tenon.jobs.join.driver;

import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.rows.LateRows;
import dev.tenon.jobs.join.state.Checkpoint;
import dev.tenon.jobs.join.state.InputState;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the tracker what a partition has found so far. */
final class ProgressReports {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressReports.class);

  private ProgressReports() {}

  static void show(JoinAttempt attempt, int partition, Checkpoint at) {
    Tally tally = at.tally();
    attempt.context.show(
        partition,
        new JoinProgress(
            tally.pairs(),
            side(attempt, Side.LEADER, at.leader(), tally.leader()),
            attempt.plan.party() == Side.LEADER
                ? null
                : side(attempt, Side.FOLLOWER, at.follower(), tally.follower()),
            List.of()));
  }

  /** Logs the late rows that a step has met. */
  static void warn(int partition, Checkpoint from, Checkpoint at) {
    for (Side side : Side.values()) {
      long late =
          side.pick(at.leader(), at.follower()).read().late()
              - side.pick(from.leader(), from.follower()).read().late();
      if (late > 0) {
        LOG.warn("In partition {}, {}", partition, LateRows.warning(side.word(), late));
      }
    }
  }

  private static JoinProgress.Side side(
      JoinAttempt attempt, Side side, InputState read, JoinReport.Counts decided) {
    long watermark = read.watermark(attempt.plan.input(side));
    JoinReport.Counts unused = read.read().unused();
    return new JoinProgress.Side(
        Math.max(read.rows(), read.read().rows() + unused.filtered()),
        decided.plus(unused),
        null,
        watermark == Long.MIN_VALUE || !attempt.plan.rule().timed() ? null : watermark,
        attempt.run.manifest().sources().get(side.word()),
        read.next());
  }
}
