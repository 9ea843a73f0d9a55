package dev.tenon.jobs.join;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.join.match.Gaps;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.write.Layout;
import dev.tenon.join.write.Mismatch;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.Digest;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Sums up a run whose partitions are all written. */
final class Reports {
  /** Of the report and of {@code columns.json}. */
  private static final int VERSION = 1;

  private Reports() {}

  /**
   * Writes {@code report.json}, which marks the output as finished, and clears the scratch files.
   */
  static JoinReport publish(Run run, Role role) throws IOException {
    if (!run.storage().exists(run.output().report())) {
      JoinPlan plan = run.manifest().plan();
      if (plan.output().merge()) {
        Layout layout = run.read(run.layoutFile(), Layout.class);
        run.publish(
            new Run.Columns(
                layout.projection(plan, Side.FOLLOWER).names(),
                layout.projection(plan, Side.LEADER).names(),
                VERSION),
            run.columnsFile());
      }
      run.publish(sumUp(run, role), run.output().report());
    }
    run.storage().deleteTree(run.scratch());
    return run.read(run.output().report(), JoinReport.class);
  }

  private static JoinReport sumUp(Run run, Role role) throws IOException {
    JoinPlan plan = run.manifest().plan();
    boolean grows = role.grows(run);
    Tally tally = Tally.NONE;
    Digest digest = new Digest();
    Mismatch mismatch = new Mismatch();
    // Where keys came step by step, each partition says what it has read.
    ScanSummary leaders = grows ? ScanSummary.NONE : scanned(run, Side.LEADER);
    ScanSummary followers = grows ? ScanSummary.NONE : scanned(run, Side.FOLLOWER);
    long blocks = 0;
    for (int partition : run.manifest().partitions()) {
      Run.Joined joined = run.read(run.joinedFile(partition), Run.Joined.class);
      tally = tally.plus(joined.tally());
      leaders = leaders.plus(joined.read().getOrDefault(Side.LEADER, ScanSummary.NONE));
      followers = followers.plus(joined.read().getOrDefault(Side.FOLLOWER, ScanSummary.NONE));
      mismatch.sample(partition, joined.tally());
      blocks += joined.blocks().size();
      joined.blocks().forEach(block -> block.files().forEach(digest::add));
    }
    Warnings warnings = new Warnings(plan, tally, leaders, followers);
    boolean several =
        (run.manifest().folders() || plan.party() == Side.FOLLOWER)
            && run.manifest().partitions().size() > 1;
    if (!grows
        && mismatch.hasSamples()
        && (several || warnings.few())
        && new Scans(run).hasKeys()) {
      for (int partition : run.manifest().partitions()) {
        mismatch.search(partition, role.leaderKeys(run, partition));
      }
    }
    Map<String, Long> byWindow = tally.windows();
    List<JoinReport.Window> windows =
        !plan.rule().timed() || byWindow.isEmpty()
            ? List.of()
            : Gaps.WINDOWS.stream()
                .map(window -> new JoinReport.Window(window, byWindow.getOrDefault(window, 0L)))
                .toList();
    return new JoinReport(
        VERSION,
        JobView.State.SUCCEEDED,
        tally.pairs(),
        tally.negatives(),
        blocks,
        run.manifest().partitions().size(),
        digest.finish(),
        warnings.all(mismatch),
        tally.leader().plus(unused(leaders)),
        tally.follower().plus(unused(followers)),
        windows,
        warnings.stats());
  }

  private static ScanSummary scanned(Run run, Side side) throws IOException {
    return new Scans(run).summaries(side).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
  }

  private static JoinReport.Counts unused(ScanSummary read) {
    return new JoinReport.Counts(
        read.invalid() + read.late(), 0, 0, 0, read.late(), read.invalid(), 0);
  }
}
