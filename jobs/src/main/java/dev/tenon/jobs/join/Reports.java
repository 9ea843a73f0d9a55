package dev.tenon.jobs.join;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Indexer;
import dev.tenon.join.Layout;
import dev.tenon.join.Pairing;
import dev.tenon.join.Side;
import dev.tenon.records.block.Digest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Sums up a run whose partitions are all written. */
final class Reports {
  private Reports() {}

  /**
   * Writes {@code report.json}, which marks the output as finished, and clears the scratch files.
   */
  static JoinReport publish(Run run) throws IOException {
    JoinSpec spec = run.manifest().options();
    Pairing.Tally tally = Pairing.Tally.NONE;
    Digest digest = new Digest();
    long blocks = 0;
    for (int partition : run.manifest().partitions()) {
      Run.Joined joined = run.read(run.joinedFile(partition), Run.Joined.class);
      tally = tally.plus(joined.tally());
      blocks += joined.blocks().size();
      joined.blocks().forEach(block -> block.files().forEach(digest::add));
    }
    List<String> warnings = new ArrayList<>();
    JoinReport.Counts leader = withInvalid(run, Side.LEADER, tally.leader(), warnings);
    JoinReport.Counts follower = withInvalid(run, Side.FOLLOWER, tally.follower(), warnings);
    if (tally.pairs() == 0) {
      warnings.add(
          leader.rows() == 0 || follower.rows() == 0
              ? "No rows matched: the "
                  + (leader.rows() == 0 ? "leader" : "follower")
                  + " is empty."
              : "No rows matched; check that --key names the same kind of value on both sides.");
    }
    JoinReport report =
        new JoinReport(
            Manifest.VERSION,
            JobView.State.SUCCEEDED,
            tally.pairs(),
            tally.negatives(),
            blocks,
            run.manifest().partitions().size(),
            digest.finish(),
            warnings,
            leader,
            follower);
    if (spec.merge()) {
      Layout layout = run.read(run.layoutFile(), Layout.class);
      run.publish(
          Map.of(
              "version",
              Manifest.VERSION,
              "leader",
              layout.projection(spec, Side.LEADER).names(),
              "follower",
              layout.projection(spec, Side.FOLLOWER).names()),
          run.columnsFile());
    }
    run.publish(report, run.output().report());
    run.storage().deleteTree(run.scratch());
    return report;
  }

  private static JoinReport.Counts withInvalid(
      Run run, Side side, JoinReport.Counts valid, List<String> warnings) throws IOException {
    List<Indexer.Summary> scans = run.summaries(side);
    long invalid = scans.stream().mapToLong(Indexer.Summary::invalid).sum();
    firstFlaw(scans)
        .ifPresent(
            flaw ->
                warnings.add(
                    String.format(
                        Locale.ROOT,
                        "Skipped %,d invalid %s row(s); the first: %s.",
                        invalid,
                        side.word(),
                        flaw)));
    long untimed = scans.stream().mapToLong(Indexer.Summary::unreadableTimes).sum();
    if (side == Side.FOLLOWER && untimed > 0) {
      warnings.add(
          String.format(
              Locale.ROOT,
              "'%s' is no time that Tenon reads in %,d follower row(s), so block names leave those"
                  + " out.",
              side.time(run.manifest().options()),
              untimed));
    }
    return valid.plus(new JoinReport.Counts(invalid, 0, 0, 0, 0, invalid, 0));
  }

  static Optional<String> firstFlaw(List<Indexer.Summary> scans) {
    return scans.stream().map(Indexer.Summary::firstFlaw).filter(Objects::nonNull).findFirst();
  }
}
