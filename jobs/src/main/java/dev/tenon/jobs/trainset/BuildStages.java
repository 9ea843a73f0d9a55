package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.jobs.run.Planner;
import dev.tenon.jobs.run.RunReport;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.jobs.run.Schedule;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.jobs.run.Stages;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The stages of one run of a build. The plan is the job's own, which may require other figures than
 * the run's first job did.
 */
record BuildStages(
    Storage storage,
    Movement movement,
    Broadcasts broadcasts,
    PlanContext context,
    BuildPlan plan,
    Requirements required,
    Schedule schedule)
    implements Stages<BuildRun> {
  /** A day that is begun replaces any other run in its folder. */
  Plan begin(
      Output output,
      BuildPlan bounded,
      BuildInputs inputs,
      Map<Integer, List<String>> leftOut,
      BuildManifest.Stretches stretches)
      throws IOException {
    BuildChecks.refuseSampledSteps(inputs.layout(bounded));
    BuildRun wanted =
        new BuildRun(
            storage,
            output,
            BuildManifest.of(storage, movement, context, bounded, inputs, leftOut, stretches));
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
    return new BuildStages(storage, movement, broadcasts, context, plan, required, schedule.anew())
        .planner()
        .begin(run);
  }

  Plan next(BuildRun run) throws IOException {
    return planner().next(run).orElseThrow(() -> Claims.lost(run.out()));
  }

  private Planner<BuildRun> planner() {
    return new Planner<>(context, schedule, this);
  }

  /** The steps come before the leader, whose scan then knows which of its keys they lack. */
  private Plan scan(BuildRun run, int from, int to) {
    List<RunTask> tasks = new ArrayList<>();
    for (int input = from; input < to; input++) {
      for (int scan = 0; scan < run.manifest().scans().get(input).size(); scan++) {
        tasks.add(RunTask.of(run, input, scan));
      }
    }
    return schedule.stage(StageKind.SCAN, tasks);
  }

  @Override
  public boolean isWritten(BuildRun run) throws IOException {
    for (int range : run.outputPartitions()) {
      if (run.written(range).isEmpty() || !run.isCounted(range)) {
        return false;
      }
    }
    return true;
  }

  /** After the writing, the planner needs the broadcast steps too, to count their rows. */
  private boolean mustFallBack(BuildRun run) throws IOException {
    StageKind stage = schedule.ended();
    return (Ways.needBroadcasts(stage) || stage == StageKind.MATCH)
        && !run.isFinished()
        && (schedule.results().stream().anyMatch(RunTask::declined)
            || (stage == StageKind.WRITE && (!Ways.fit(run, context) || Ways.lackAnswers(run))));
  }

  @Override
  public Optional<Plan> beforeWriting(BuildRun run) throws IOException {
    if (schedule.isNew()) {
      return Optional.of(scan(run, 1, plan.inputs()));
    }
    if (run.isFinished()) {
      return Optional.of(planner().writing(run));
    }
    if (schedule.ended() == StageKind.WRITE || mustFallBack(run)) {
      // The ranges that have been written stand, since both ways give the same bytes.
      Ways.fallBack(run);
      return probe(run, 0, true);
    }
    StageKind stage = schedule.ended();
    RunTask last = schedule.firstResult();
    if (stage == StageKind.SCAN || stage == StageKind.RESCAN) {
      return afterScans(run, last.group() == 0);
    }
    return stage == StageKind.PROBE
        ? match(run, last.group(), last.fallenBack())
        : probe(run, run.manifest().inputs().wiring().wave(last.group()) + 1, last.fallenBack());
  }

  /**
   * Goes on with the first wave from this one on that has work for the partitions, or else checks
   * what they have found.
   */
  private Optional<Plan> probe(BuildRun run, int wave, boolean fallenBack) throws IOException {
    BuildLayout layout = run.layout();
    if (!layout.wiring.stepsOf(wave).isEmpty()) {
      return Ways.of(run).probed(layout, wave).isEmpty()
          ? match(run, wave, fallenBack)
          : Optional.of(
              schedule.stage(
                  StageKind.PROBE,
                  run.outputPartitions().stream()
                      .map(range -> RunTask.of(run, wave, range).under(fallenBack))
                      .toList()));
    }
    new BuildChecks(run, layout).refuseFaults();
    if (run.canStage() && !plan.require().isEmpty()) {
      // The figures are known only once all rows are written.
      run.beginStaging();
    }
    return Optional.empty();
  }

  private Optional<Plan> match(BuildRun run, int wave, boolean fallenBack) throws IOException {
    List<RunTask> tasks = new ArrayList<>();
    for (int step : Ways.of(run).partitioned(run.manifest().inputs().wiring(), wave)) {
      for (int partition = 0;
          partition < run.manifest().spreading().partitions(step);
          partition++) {
        tasks.add(RunTask.of(run, step, partition).under(fallenBack));
      }
    }
    return tasks.isEmpty()
        ? probe(run, wave + 1, fallenBack)
        : Optional.of(schedule.stage(StageKind.MATCH, tasks));
  }

  private Optional<Plan> afterScans(BuildRun run, boolean ofLeader) throws IOException {
    List<RunTask> again = new ArrayList<>();
    for (int input = ofLeader ? 0 : 1; input < (ofLeader ? 1 : plan.inputs()); input++) {
      again.addAll(Schedule.rescans(run, input, run.readings(input).settle()));
    }
    if (!again.isEmpty()) {
      return Optional.of(schedule.stage(StageKind.RESCAN, again));
    }
    if (!ofLeader) {
      return Optional.of(scan(run, 0, 1));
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
    run.publish(new BuildChecks(run, layout).outlook(context.now() * 1000), Outlook.fileOf(run));
    run.publish(layout.shapes(), run.layoutFile());
    Ways.choose(run, layout, BuildManifest.memory(context, plan));
    return probe(run, 0, Ways.hasFallenBack(run));
  }

  @Override
  public StageKind writer() {
    return StageKind.WRITE;
  }

  @Override
  public boolean mustWriteAgain(BuildRun run) throws IOException {
    return mustFallBack(run);
  }

  @Override
  public void judge(BuildRun run) throws IOException {
    if (!plan.daily()) {
      new BuildChecks(run, run.layout()).refuseIfAllCensored();
    }
    BuildReport[] summed = new BuildReport[1];
    broadcasts.using(
        run,
        context,
        () -> summed[0] = new BuildReports(run, broadcasts, () -> context.progress(0, 0)).sumUp());
    BuildReport report = summed[0];
    broadcasts.forget(run);
    run.judge(required.about(run.output().party()), report);
    run.work().putJson(Output.REPORT, report);
  }

  @Override
  public Plan finish(BuildRun run) throws IOException {
    BuildReport report = publishReport(run);
    return plan.daily()
        ? new Days(storage, context, schedule, plan).afterDay(run, this)
        : new Plan.Done(Json.of(report.withStages(schedule.times())));
  }

  private BuildReport publishReport(BuildRun run) throws IOException {
    return RunReport.publish(
        run,
        BuildReport.class,
        required.about(run.output().party()),
        () -> {
          BuildLayout layout = run.layout();
          // With no rows, no block has made this folder.
          storage.createFolders(run.blocks().get(0).side());
          run.publish(
              new Provenance.Stored(
                  layout.lineage(),
                  plan.rowKey(layout.wiring),
                  requireNonNullElse(plan.table(0).time(), InputOptions.USUAL_TIME)),
              run.blocks().get(0).side().resolve(Lineage.FILE));
          return run.work().json(Output.REPORT, BuildReport.class);
        });
  }
}
