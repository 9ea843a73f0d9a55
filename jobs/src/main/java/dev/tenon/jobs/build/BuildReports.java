package dev.tenon.jobs.build;

import dev.tenon.api.Block;
import dev.tenon.api.JobView;
import dev.tenon.api.build.BuildReport;
import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.join.build.BuildLayout;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.LeaderRows;
import dev.tenon.join.build.Probes;
import dev.tenon.join.build.Step;
import dev.tenon.join.build.StepMatcher;
import dev.tenon.join.match.Gaps;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.write.Mismatch;
import dev.tenon.records.block.Digest;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Lineage;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Notes;
import dev.tenon.records.rows.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sums up a run whose steps are all matched. */
final class BuildReports {

  static final int VERSION = 1;
  private static final JoinReport.Skipped NOTHING = new JoinReport.Skipped(0, 0);

  private final BuildRun run;
  private final BuildManifest manifest;
  private final BuildLayout layout;
  private final List<String> warnings;

  BuildReports(BuildRun run) throws IOException {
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

  /** Before the blocks are written, it has neither their number nor their digest. */
  BuildReport sumUp(boolean written) throws IOException {
    long kept = 0;
    long outside = 0;
    long censored = 0;
    long thinned = 0;
    for (int range : run.outputPartitions()) {
      LeaderRows.Counts rows = probed(0, range).rows();
      kept += rows.kept();
      outside += rows.outside();
      censored += rows.censored();
      thinned +=
          layout.plan.recipe().negatives() == null
              ? 0
              : written
                  ? run.read(run.joinedFile(range), BuildRun.Written.class).thinned()
                  : run.read(run.thinnedFile(range), Long.class);
    }
    ScanSummary leader = read(0);
    if (manifest.isFromRelease()
        && layout.plan.steps().stream()
            .anyMatch(step -> step.isLabel() && step.observed().isOpenEnded())) {
      warnings.add(
          "An earlier release began this build, so the rows at the end of a label's log are not"
              + " censored; --overwrite censors them.");
    }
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
    List<Block> blocks = written ? run.index() : List.of();
    Digest digest = new Digest();
    blocks.forEach(block -> block.files().forEach(digest::add));
    JoinReport.Counts unused = leader.unused();
    return new BuildReport(
        VERSION,
        JobView.State.SUCCEEDED,
        kept - thinned,
        blocks.size(),
        digest.finish(),
        warnings,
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
        List.of());
  }

  private BuildRun.Probed probed(int wave, int range) throws IOException {
    return run.read(run.countsOf(BuildRun.probes(wave, range)), BuildRun.Probed.class);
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
    long found = 0;
    long nans = 0;
    JoinReport.Counts counts = JoinReport.Counts.NONE;
    Map<String, Long> ages = new HashMap<>();
    Mismatch mismatch =
        new Mismatch(
            "this input", layout.plan.input(input, manifest.inputs().wiring()).options().keys());
    for (int partition = 0; partition < manifest.partitions(); partition++) {
      StepMatcher.Found part =
          run.read(run.countsOf(BuildRun.answers(number, partition)), StepMatcher.Found.class);
      found += part.found();
      nans += part.nans();
      counts = counts.plus(part.input());
      part.ages().forEach((age, rows) -> ages.merge(age, rows, Long::sum));
      mismatch.sample(partition, part.unmatchedKeys());
    }
    warnOfNullKeys(number);
    if (found * 2 < kept && counts.matched() <= counts.unmatched()) {
      for (int partition = 0;
          mismatch.hasSamples() && partition < manifest.partitions();
          partition++) {
        mismatch.search(partition, run.probesOf(number, partition));
      }
      mismatch.causes().forEach(cause -> warn(input, cause));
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
        ages(step, ages),
        counts.plus(read.unused()),
        skipped(input, read),
        nans);
  }

  private void warnOfNullKeys(int step) throws IOException {
    int wave = layout.wiring.wave(step);
    long nulls = 0;
    // In a later wave a null is mostly an earlier step's miss, which its share shows.
    for (int range : wave == 0 ? run.outputPartitions() : List.<Integer>of()) {
      nulls += probed(wave, range).nulls().get(Probes.part(layout.wiring, step, 0, 1));
    }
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
