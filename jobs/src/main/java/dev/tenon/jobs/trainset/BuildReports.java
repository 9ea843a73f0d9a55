package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.FieldWords;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.match.Gaps;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.LeaderRange;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.steps.StepCounts;
import dev.tenon.engine.write.Mismatch;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Types;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Sums up a run whose rows are all written. */
final class BuildReports {

  static final int VERSION = 1;

  private static final JoinReport.Skipped NOTHING = new JoinReport.Skipped(0, 0);

  private final BuildRun run;
  private final BuildManifest manifest;
  private final BuildLayout layout;
  private final List<String> warnings;

  private final Broadcasts broadcasts;
  private final Runnable keepAlive;
  private final List<LeaderRange.Counts> ranges;

  BuildReports(BuildRun run, Broadcasts broadcasts, Runnable keepAlive) throws IOException {
    this.broadcasts = broadcasts;
    this.keepAlive = keepAlive;
    ranges = run.leaderCounts();
    this.run = run;
    manifest = run.manifest();
    layout = run.layout();
    warnings = new ArrayList<>(manifest.inputs().warnings());
  }

  /** With a 0 in every figure. */
  static BuildReport blank(BuildPlan plan) {
    return new BuildReport(
        VERSION,
        JobView.State.SUCCEEDED,
        0,
        0,
        "",
        List.of(),
        new BuildReport.Leader(0, 0, 0, 0, 0, 0, NOTHING),
        plan.steps().stream()
            .map(
                step ->
                    new BuildReport.Step(
                        step.name(),
                        step.kind().word(),
                        0,
                        0,
                        ages(step, Map.of()),
                        JoinReport.Counts.NONE,
                        NOTHING,
                        0))
            .toList(),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  static Requirements required(BuildPlan plan) {
    return plan.places().at("", () -> new Requirements(plan.require(), blank(plan), null));
  }

  private static List<JoinReport.Window> ages(Step step, Map<String, Long> counts) {
    return step.kind() == Step.Kind.LOOKUP
        ? List.of()
        : Gaps.WINDOWS.stream()
            .map(window -> new JoinReport.Window(window, counts.getOrDefault(window, 0L)))
            .toList();
  }

  static List<BuildReport.Column> columns(BuildLayout layout) {
    Lineage lineage = layout.lineage();
    return layout.columns().stream()
        .map(
            column ->
                new BuildReport.Column(
                    column.name(),
                    column.type() == Column.Type.NONE ? "text" : Types.name(column),
                    lineage.origins().getOrDefault(column.name(), ""),
                    lineage.labelled().contains(column.name())))
        .toList();
  }

  private long sum(ToLongFunction<LeaderRange.Counts> figure) {
    return ranges.stream().mapToLong(figure).sum();
  }

  BuildReport sumUp() throws IOException {
    long kept = sum(LeaderRange.Counts::kept);
    long outside = sum(LeaderRange.Counts::outside);
    long censored = sum(LeaderRange.Counts::censored);
    long thinned = sum(LeaderRange.Counts::thinned);
    ScanSummary leader = read(0);

    if (kept == 0) {
      warnings.add(
          "The leader has no row"
              + (leader.rows()
                          + leader.count(Note.Kind.FILTERED)
                          + manifest.inputs().tables().get(0).skipped()
                          + leader.count(Note.Kind.UNREAD)
                      > 0
                  ? " that passes its filter, the bounds and observed."
                  : "."));
    }
    List<BuildReport.Step> steps = new ArrayList<>();
    for (int step = 0; step < layout.plan.steps().size(); step++) {
      steps.add(step(step, kept, leader.times()));
    }
    warnings.addAll(layout.lineage().warnings());
    List<Block> blocks = run.index();

    JoinReport.Counts unused = leader.unused();
    return new BuildReport(
        VERSION,
        JobView.State.SUCCEEDED,
        kept - thinned,
        blocks.size(),
        Digest.of(blocks),
        warnings.stream().map(FieldWords::of).toList(),
        new BuildReport.Leader(
            kept + outside + censored + unused.rows(),
            kept - thinned,
            thinned,
            censored,
            outside + unused.filtered(),
            unused.invalid(),
            skipped(0, leader)),
        steps,
        columns(layout),
        List.of(),
        List.of(),
        List.of());
  }

  private StepCounts counts(int step) throws IOException {
    if (!Ways.of(run).broadcast().contains(step)) {
      return run.matched(step);
    }
    BitSet wanted = new BitSet();
    for (int range : run.outputPartitions()) {
      wanted.or(BitSet.valueOf(run.work().bytes(BuildRun.wanted(step, range))));
    }
    return ranges.stream()
        .map(range -> requireNonNull(range.found().get(step)))
        .reduce(
            requireNonNull(broadcasts.of(run, layout, List.of(step)).get(step)).ownRows(wanted),
            StepCounts::plus);
  }

  /** Looks among the leader's keys for other spellings of some that have found no partner. */
  private List<String> causes(int step, List<String> unmatched) throws IOException {
    Mismatch mismatch =
        new Mismatch("this input", layout.plan.input(step + 1, layout.wiring).options().keys());
    mismatch.sample(0, unmatched);
    Bytes room = new Bytes();
    for (int range = 0;
        mismatch.hasSamples() && range < Math.min(manifest.ranges(), Mismatch.SEARCHED_RANGES);
        range++) {
      LeaderReading leader =
          new LeaderReading(run, layout, broadcasts, range, layout.wiring.wave(step));
      leader.read(
          false,
          Batch.ROWS,
          (fraction, rows) -> keepAlive.run(),
          batch -> {
            Vector keys = leader.rows.key(batch, step);
            IntStream.range(0, keys.size)
                .filter(row -> keys.entry(row) >= 0)
                .forEach(row -> mismatch.search(0, KeyVectors.text(keys, row, room)));
          });
    }
    return mismatch.causes();
  }

  private JoinReport.Skipped skipped(int input, ScanSummary read) {
    return new JoinReport.Skipped(
        manifest.inputs().tables().get(input).skipped(), read.count(Note.Kind.UNREAD));
  }

  private void warn(int input, String text) {
    warnings.add(layout.plan.name(input) + ": " + text);
  }

  /** What an input's scans have seen, of which it warns. */
  private ScanSummary read(int input) throws IOException {
    ScanSummary read = run.total(input);
    if (read.invalid() > 0) {
      warn(
          input,
          String.format(
              Locale.ROOT,
              "Skipped %,d invalid row(s); the first: %s.",
              read.invalid(),
              read.firstFlaw()));
    }
    // The leader's null keys are counted for each step.
    Notes.warnings(
            read.notes().stream()
                .filter(note -> input > 0 || note.kind() != Note.Kind.NULL_KEY)
                .toList())
        .forEach(text -> warn(input, text));
    warnings.addAll(layout.judge(input, read.notes()));

    return read;
  }

  private BuildReport.Step step(int number, long kept, TimeSpan leaderTimes) throws IOException {
    Step step = layout.plan.steps().get(number);
    int input = number + 1;
    ScanSummary read = read(input);
    StepCounts all = counts(number);
    long found = all.found();
    long nans = all.nans();
    long rows = read.rows() - read.invalid();
    JoinReport.Counts counts =
        new JoinReport.Counts(
            rows,
            all.matched(),
            rows - all.matched() - all.censored() - all.outside(),
            0,
            0,
            0,
            all.censored(),
            all.outside());
    warnOfNullKeys(number);
    if (found * 2 < kept && counts.matched() <= counts.unmatched()) {
      causes(number, all.unmatchedKeys()).forEach(cause -> warn(input, cause));
    }
    TimeSpan leaders =
        new TimeSpan(
            Math.max(leaderTimes.from(), manifest.bounds().from()),
            Math.min(leaderTimes.to(), manifest.bounds().to()));
    boolean timed = step.kind() != Step.Kind.LOOKUP && !read.times().none() && !leaders.none();
    if (found == 0 && kept > 0) {
      warn(
          input,
          timed
                  && (read.times().from() > step.window().last(leaders.to())
                      || read.times().to() < step.window().start(leaders.from()))
              ? "No row is within reach in time: the leader has "
                  + leaders.text()
                  + " and this input "
                  + read.times().text()
                  + "."
              : "No leader row found a value; check its key and its filter, or ask 'tenon explain'"
                  + " about one row.");
    }
    if (nans > 0) {
      warn(
          input,
          String.format(Locale.ROOT, "%,d value(s) are NaN, and are ignored as nulls are.", nans));
    }
    return new BuildReport.Step(
        step.name(),
        step.kind().word(),
        found,
        kept == 0 ? 0 : (double) found / kept,
        ages(step, all.ages()),
        counts.plus(read.unused()),
        skipped(input, read),
        nans);
  }

  private void warnOfNullKeys(int step) {
    // In a later wave a null is mostly an earlier step's miss, which its share shows.
    long nulls = layout.wiring.wave(step) > 0 ? 0 : sum(range -> range.nulls().get(step));
    if (nulls > 0) {
      warn(
          step + 1,
          String.format(
              Locale.ROOT,
              "%,d leader row(s) have a null or empty key in '%s'%s, and match nothing.",
              nulls,
              String.join(",", layout.plan.steps().get(step).leaderKey()),
              layout.plan.steps().get(step).leaderKeyAs().isEmpty()
                  ? ""
                  : ", or one that key-as cannot read"));
    }
  }
}
