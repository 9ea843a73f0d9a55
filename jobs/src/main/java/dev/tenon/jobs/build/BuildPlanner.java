package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.build.BuildReport;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.jobs.join.state.Readings;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.jobs.output.StagedBlocks;
import dev.tenon.join.build.BuildLayout;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.Wiring;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.scan.Movement;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.Lineage;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Decides the next stage of one run. The plan is the job's own, which may require other figures
 * than the run's first job did.
 */
record BuildPlanner(
    Storage storage,
    Movement movement,
    PlanContext context,
    BuildPlan plan,
    Requirements required) {
  /** A day that is begun replaces any other run in its folder. */
  Plan begin(
      Output output, BuildPlan bounded, BuildInputs inputs, Map<Integer, List<String>> leftOut)
      throws IOException {
    BuildChecks.refuseSampledSteps(inputs.layout(bounded));
    BuildRun wanted =
        new BuildRun(
            storage,
            output,
            BuildManifest.of(storage, movement, context, bounded, inputs, leftOut));
    BuildRun run =
        OutputClaim.take(
            wanted,
            plan.overwrite()
                || (plan.daily()
                    && wanted.held().filter(old -> old.difference(wanted) != null).isPresent()),
            context);
    if (!plan.daily()) {
      context.declare(
          new Dataset(plan.out().toString(), List.of(run.blocks().get(0).path().toString())));
    }
    // Asked first, since an equal job may finish the run while its ranges are looked at.
    boolean finished = run.isFinished();
    if (!run.isWaiting() && isWritten(run)) {
      // The tasks only enter its blocks in this job's index.
      return perRange(BuildTask.Stage.WRITE, run, 0);
    }
    if (finished) {
      run.reopen();
    }
    List<BuildTask> tasks = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      for (int scan = 0; scan < run.manifest().scans().get(input).size(); scan++) {
        tasks.add(new BuildTask(run, input, scan, null));
      }
    }
    // The leader's ranges are the quickest, and so fill the gaps at the end.
    Collections.reverse(tasks);
    return BuildTask.Stage.SCAN.with(tasks);
  }

  private static boolean isWritten(BuildRun run) throws IOException {
    for (int range : run.outputPartitions()) {
      if (run.written(range).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  Plan next(BuildRun run, BuildTask.Stage stage, BuildTask last) throws IOException {
    if (run.isFinished()) {
      return perRange(BuildTask.Stage.WRITE, run, 0);
    }
    Wiring wiring = run.manifest().inputs().wiring();
    if (stage == BuildTask.Stage.SCAN || stage == BuildTask.Stage.RESCAN) {
      return afterScans(run);
    }
    if (stage == BuildTask.Stage.PROBE) {
      return BuildTask.Stage.MATCH.with(
          wiring.stepsOf(last.group()).stream()
              .flatMap(
                  step ->
                      IntStream.range(0, run.manifest().partitions())
                          .mapToObj(partition -> new BuildTask(run, step, partition, null)))
              .toList());
    }
    if (stage == BuildTask.Stage.MATCH) {
      int wave = wiring.wave(last.group()) + 1;
      if (!wiring.stepsOf(wave).isEmpty()) {
        return perRange(BuildTask.Stage.PROBE, run, wave);
      }
      if (!run.manifest().isFromRelease()) {
        new BuildChecks(run, run.layout()).refuseFaults();
      }
      if (!plan.require().isEmpty() && plan.recipe().negatives() != null) {
        return perRange(BuildTask.Stage.COUNT, run, 0);
      }
    }
    if (!plan.require().isEmpty()) {
      run.judge(required.about(run.output().party()), new BuildReports(run).sumUp(false));
    }
    if (!run.canStage()) {
      OutputClaim.install(run, context);
    }
    return perRange(BuildTask.Stage.WRITE, run, 0);
  }

  private Plan afterScans(BuildRun run) throws IOException {
    List<BuildTask> again = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      for (Readings.Reading reading : run.readings(input).settle()) {
        again.add(new BuildTask(run, input, reading.scan(), reading.start()));
      }
    }
    if (!again.isEmpty()) {
      return BuildTask.Stage.RESCAN.with(again);
    }
    List<List<ScanSummary>> scans = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      scans.add(run.summaries(input));
    }
    BuildLayout found = run.manifest().inputs().layout(plan.within(run.manifest().bounds()));
    BuildLayout layout = run.manifest().surveyed() ? found : found.surveyed(scans);
    layout.check();
    for (int number = 0; number < plan.inputs(); number++) {
      int input = number;
      ScanSummary read = scans.get(input).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
      plan.places()
          .at(
              plan.table(input).field(),
              () -> {
                if (read.invalid() > 0 && read.invalid() == read.rows()) {
                  throw badInput("Every row is invalid: %s.", read.firstFlaw());
                }

                return layout.judge(input, read.notes());
              });
    }
    if (!run.manifest().isFromRelease()) {
      run.publish(new BuildChecks(run, layout).outlook(context.now() * 1000), Outlook.fileOf(run));
    }
    run.publish(layout.shapes(), run.layoutFile());
    return perRange(BuildTask.Stage.PROBE, run, 0);
  }

  private static Plan perRange(BuildTask.Stage stage, BuildRun run, int group) {
    return stage.with(
        run.outputPartitions().stream()
            .map(range -> new BuildTask(run, group, range, null))
            .toList());
  }

  /** Follows the last block of a build that is not by day. */
  Plan afterWrite(BuildRun run, BuildTask.Stage stage) throws IOException {
    if (stage == BuildTask.Stage.WRITE && run.stages()) {
      StagedBlocks.publish(run, context);
      return BuildTask.Stage.INDEX.with(List.of(new BuildTask(run, 0, 0, null)));
    }
    return new Plan.Done(Json.of(finish(run)));
  }

  /** Writes the report, which marks the output as finished, and clears the scratch files. */
  BuildReport finish(BuildRun run) throws IOException {
    BuildReport report =
        run.isFinished()
            ? run.read(run.report(), BuildReport.class)
            : new BuildReports(run).sumUp(true);
    // An earlier job may have written the blocks, under other conditions.
    required.about(run.output().party()).judge(report);
    BuildLayout layout = run.layout();
    if (report.blocks() == 0) {
      run.publishEmpty(layout.blockSettings().forms());
    }
    run.publish(
        new Provenance.Stored(
            layout.lineage(),
            plan.rowKey(layout.wiring),
            requireNonNullElse(plan.table(0).time(), InputOptions.USUAL_TIME)),
        run.blocks().get(0).side().resolve(Lineage.FILE));
    run.publish(report, run.report());
    run.finish();
    return report;
  }
}
