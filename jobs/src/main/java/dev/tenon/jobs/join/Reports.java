package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.match.Gaps;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.KeySample;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.Mismatch;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.rows.Note;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.state.LeaderPasses;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.jobs.run.RunReport;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up a run whose partitions are all written. */
final class Reports {
  /** Of the report and of {@code columns.json}. */
  private static final int VERSION = 1;

  private Reports() {}

  /** Writes {@code report.json}, and for merged rows {@code columns.json}. */
  static JoinReport publish(Run run, Role role, Requirements required) throws IOException {
    return RunReport.publish(
        run,
        JoinReport.class,
        required,
        () -> {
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
          JoinReport report = sumUp(run, role, true);
          JoinReport.Counts leader = report.leader();
          if (leader.censored() > 0
              && leader.matched() + leader.unmatched() + leader.duplicate() == 0) {
            run.refuse();
            throw badInput(
                "Every leader row is censored, since its window reaches past the end of the"
                    + " follower's log or outside --observed. Wait for more rows or shorten the"
                    + " window, or give the follower --observed all if nothing more will come.");
          }
          return report;
        });
  }

  static Requirements required(JoinPlan plan) {
    JoinReport.Skipped none = new JoinReport.Skipped(0, 0);
    return new Requirements(
        plan.require(),
        new JoinReport(
            VERSION,
            JobView.State.SUCCEEDED,
            0,
            0,
            0,
            0,
            "",
            List.of(),
            JoinReport.Counts.NONE,
            JoinReport.Counts.NONE,
            List.of(),
            Map.of(),
            List.of(),
            Map.of(Side.LEADER.word(), none, Side.FOLLOWER.word(), none),
            new JoinReport.Keys(
                pairsByKey(plan, Tally.NONE),
                Map.of(),
                plan.link().isPrivate() ? new JoinReport.Overlap(0, 0, 0) : null)),
        "stats");
  }

  /** What the report will say, once all partitions have been matched and before any is shown. */
  static JoinReport forecast(Run run, Role role) throws IOException {
    return sumUp(run, role, run.manifest().streamed());
  }

  private static Mismatch mismatch(JoinPlan plan) {
    return new Mismatch(
        "the follower",
        plan.options(plan.party() == Side.FOLLOWER ? Side.FOLLOWER : Side.LEADER).keys());
  }

  /** A streamed leader has left no keys, so these partitions of the output are read again. */
  private static void searchLeader(Run run, List<Integer> partitions, Mismatch mismatch)
      throws IOException {
    Bytes key = new Bytes();
    for (int partition : partitions) {
      int home = run.manifest().ordered() ? 0 : partition;
      new LeaderPasses(run)
          .readKeys(
              partition,
              batch -> {
                Vector keys = batch.key();
                for (int row = 0; row < keys.size; row++) {
                  mismatch.search(home, KeyVectors.text(keys, row, key));
                }
              });
    }
  }

  private static void search(Run run, Role role, Mismatch mismatch) throws IOException {
    if (run.manifest().streamed() && mismatch.hasSamples()) {
      List<Integer> all = run.outputPartitions();
      searchLeader(run, all.subList(0, Math.min(all.size(), Mismatch.SEARCHED_RANGES)), mismatch);
    } else if (!role.grows(run)
        && !run.manifest().plan().link().isPrivate()
        && mismatch.hasSamples()
        && new Scans(run).hasKeys()) {
      for (int partition : run.manifest().partitions()) {
        mismatch.search(partition, role.leaderKeys(run, partition));
      }
    }
  }

  /**
   * Partitions that another program has made may put one key in two places. It follows their last
   * block.
   */
  static void refuseMisplacedKeys(Run run, Role role) throws IOException {
    JoinPlan plan = run.manifest().plan();
    if ((run.manifest().folders() || plan.party() == Side.FOLLOWER)
        && run.manifest().partitions().size() > 1
        && !run.isFinished()) {
      Mismatch mismatch = mismatch(plan);
      for (int partition : run.manifest().partitions()) {
        mismatch.sample(
            partition,
            run.read(run.joinedFile(partition), Run.Joined.class).tally().unmatchedKeys());
      }
      if (!run.manifest().streamed()) {
        search(run, role, mismatch);
      }
      for (int partition :
          run.manifest().streamed() ? run.outputPartitions() : List.<Integer>of()) {
        if (new LeaderPasses(run).mayHave(partition, mismatch.samplesBeside(partition))) {
          searchLeader(run, List.of(partition), mismatch);
          mismatch.refuseMisplaced();
        }
      }
      mismatch.refuseMisplaced();
    }
  }

  private static JoinReport sumUp(Run run, Role role, boolean written) throws IOException {
    JoinPlan plan = run.manifest().plan();
    boolean grows = role.grows(run);
    Tally tally = Tally.NONE;
    List<Block> blocks = new ArrayList<>();
    Mismatch mismatch = mismatch(plan);
    // Where keys came step by step, each partition says what it has read.
    ScanSummary leaders = grows ? ScanSummary.NONE : new Scans(run).total(Side.LEADER);
    ScanSummary followers = grows ? ScanSummary.NONE : new Scans(run).total(Side.FOLLOWER);

    // One sample of all partitions is the same for any number of them, which can follow the memory.
    KeySample sample = new KeySample();
    for (int partition :
        run.manifest().ordered() || !written ? run.manifest().partitions() : List.<Integer>of()) {
      Tally matched = run.matched(partition);
      tally = tally.plus(matched);
      matched
          .unmatchedKeys()
          .forEach(key -> sample.add(new Bytes().put(Base64.getDecoder().decode(key))));
    }
    mismatch.sample(0, sample.keys());
    for (int partition : written ? run.manifest().outputPartitions() : List.<Integer>of()) {
      Run.Joined joined = run.read(run.joinedFile(partition), Run.Joined.class);
      tally = tally.plus(joined.tally());
      leaders = leaders.plus(joined.read().getOrDefault(Side.LEADER, ScanSummary.NONE));
      followers = followers.plus(joined.read().getOrDefault(Side.FOLLOWER, ScanSummary.NONE));
      mismatch.sample(partition, joined.tally().unmatchedKeys());
      blocks.addAll(joined.blocks());
    }

    if (plan.party()
        == Side
            .LEADER) { // The other party has matched them, and says only that they have no partner.
      long outside = leaders.count(Note.Kind.OUTSIDE);
      tally =
          tally.plus(
              Tally.ofLeader(0, 0, new JoinReport.Counts(0, 0, -outside, 0, 0, 0, 0, outside)));
    }
    Role.Findings findings = role.findings(run);
    tally = tally.plus(Tally.ofLeader(0, 0, findings.leader()));
    Warnings warnings = new Warnings(plan, tally, leaders, followers);
    if (warnings.few()) {
      search(run, role, mismatch);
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
        blocks.size(),
        run.manifest().outputPartitions().size(),
        Digest.of(blocks),
        Stream.of(
                run.manifest().warnings(),
                findings.warnings(),
                (!grows && plan.labels() && plan.observed().isOpenEnded() && run.isFromRelease())
                    ? List.of(
                        "An earlier release began this join, so the rows at the end of the"
                            + " follower's log are not censored; --overwrite censors them.")
                    : List.<String>of(),
                warnings.all(mismatch, new Conversions(plan, run.layout())),
                run.layout()
                    .lineage(plan, requireNonNullElse(plan.party(), Side.LEADER))
                    .warnings())
            .flatMap(List::stream)
            .toList(),
        tally.leader().plus(leaders.unused()),
        tally.follower().plus(followers.unused()),
        windows,
        warnings.stats(),
        List.of(),
        skipped(run, leaders, followers),
        keys(plan, tally, findings));
  }

  private static JoinReport.@Nullable Keys keys(
      JoinPlan plan, Tally tally, Role.Findings findings) {
    Map<String, List<String>> steps = new LinkedHashMap<>();
    plan.inputs()
        .forEach(
            input ->
                steps.put(
                    input.side().word(),
                    input.isPeer() ? findings.peerKeyAs() : input.options().keyAs()));
    steps.values().removeIf(List::isEmpty);
    Map<String, Long> pairs = pairsByKey(plan, tally);
    return steps.isEmpty() && pairs.isEmpty() && findings.overlap() == null
        ? null
        : new JoinReport.Keys(pairs, steps, findings.overlap());
  }

  /** A leader is not told by which key its peer has matched. */
  private static Map<String, Long> pairsByKey(JoinPlan plan, Tally tally) {
    Map<String, Long> pairs = new LinkedHashMap<>();
    List<List<String>> keys = plan.options(Side.LEADER).keys();
    for (int key = 0; key < keys.size() && keys.size() > 1 && plan.party() != Side.LEADER; key++) {
      pairs.merge(String.join(",", keys.get(key)), tally.pairsOf(key), Long::sum);
    }
    // Version 1 did not count them, and may have written some of the pairs.
    return pairs.values().stream().mapToLong(Long::longValue).sum() == tally.pairs()
        ? pairs
        : Map.of();
  }

  private static Map<String, JoinReport.Skipped> skipped(
      Run run, ScanSummary leaders, ScanSummary followers) {
    Map<String, JoinReport.Skipped> skipped = new TreeMap<>();
    for (Side side : Side.values()) {
      skipped.put(
          side.word(),
          new JoinReport.Skipped(
              run.manifest().skippedFiles().getOrDefault(side, 0),
              side.pick(leaders, followers).count(Note.Kind.UNREAD)));
    }
    skipped.values().removeIf(new JoinReport.Skipped(0, 0)::equals);
    return skipped;
  }
}
