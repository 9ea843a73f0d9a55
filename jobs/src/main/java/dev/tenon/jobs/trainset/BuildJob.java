package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.FieldWords;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.output.LatestRun;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.jobs.run.Schedule;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A training set from many tables, in the stages of {@link StageKind}. All input is checked and
 * matched before any block is written or deleted.
 */
public final class BuildJob implements JobType {
  private final Movement movement;
  private final Function<List<Path>, Storage> storages;

  private final LatestRun<BuildManifest> latest =
      new LatestRun<>(
          BuildSpec.TYPE, BuildManifest.VERSION, BuildManifest.class, BuildManifest::run);

  private final Broadcasts broadcasts = new Broadcasts();

  public BuildJob() {
    this(Movement.USUAL, Storage::new);
  }

  /** The function gives each task its storage, within its worker's roots. */
  BuildJob(Movement movement, Function<List<Path>, Storage> storages) {
    this.storages = storages;
    this.movement = movement;
  }

  @Override
  public String name() {
    return BuildSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    try {
      return next(context);
    } catch (TenonException e) {
      throw e.reworded(FieldWords::of);
    }
  }

  private Plan next(PlanContext context) throws IOException {
    BuildPlan plan = BuildFile.read(context.spec());
    Storage storage = storages.apply(context.roots());
    Schedule found = Schedule.of(context);
    boolean begins = found.isNew() || !found.firstResult().batched();
    Schedule schedule = begins ? found.anew() : found;
    BuildStages stages =
        new BuildStages(
            storage, movement, broadcasts, context, plan, BuildReports.required(plan), schedule);
    Days days = new Days(storage, context, schedule, plan);
    if (begins) {
      if (!found.isNew()) {
        context.dropBlocks();
      }
      Output single = new Output(plan.out());
      if (plan.daily()
          && BuildRun.find(storage, single).filter(BuildRun::isRefused).isPresent()
          && single.blockFiles(storage).isEmpty()) {
        // A run that was refused before its first block has nothing to protect.
        storage.revoke(single.state());
      }
      if (storage.isFolder(plan.out())
          && storage.exists(plan.out().resolve(plan.daily() ? Output.STATE : BlockFolder.DAYS))) {
        throw badInput(
            "%s holds %s; choose another 'out'.",
            plan.out(),
            plan.daily() ? "an output that is not by day" : "the days of a build with 'each'");
      }
      return plan.daily()
          ? days.survey(stages)
          : stages.begin(
              new Output(plan.out()),
              plan,
              BuildInputs.find(storage, plan),
              Map.of(),
              (input, file) -> List.of());
    }
    StageKind stage = schedule.ended();
    RunTask last = schedule.firstResult();
    if (plan.daily() && last.run().isEmpty()) {
      return stage == StageKind.INDEX
          ? new Plan.Done(days.finish())
          : stage == StageKind.SURVEY ? days.purge(stages) : days.after("", stages);
    }
    BuildRun run = run(storage, plan, last);
    return run.refusing(() -> stages.next(run));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    RunTask task = context.payload().as(RunTask.class);
    if (!task.batched()) {
      // The planner then starts the job again.
      return Outcome.done(task);
    }
    Storage storage = storages.apply(context.roots());
    try {
      return Outcome.done(
          work(context, storage, task)
              .moved(storage.traffic().read.sum(), storage.traffic().written.sum()));
    } catch (TenonException e) {
      throw e.reworded(FieldWords::of);
    }
  }

  /** Returns the task as it is, unless it is declined. */
  private RunTask work(TaskContext context, Storage storage, RunTask task) throws IOException {
    BuildPlan plan = BuildFile.read(context.spec());
    StageKind stage = StageKind.of(context.stage());
    long memory = BuildManifest.memory(context, plan) / context.slots();
    if (stage == StageKind.SURVEY) {
      new FileFacts(storage, context, plan).survey(task.group(), task.number());
    } else if (stage == StageKind.PURGE) {
      new DayPurge(storage, context, plan).run(requireNonNull(task.day()));
    } else if (stage == StageKind.INDEX && plan.daily()) {
      DayBlocks.commit(storage, plan.out(), context);
    } else {
      BuildRun run = run(storage, plan, task);
      OutputRun.Work<RunTask> work =
          () -> {
            if (mustDecline(run, context, stage, task)) {
              return task.decline();
            }
            try (Scratch.Staging staging = new Scratch(storage, run.scratch()).staging()) {
              new BuildWork(run, broadcasts, context, movement.batchRows(), memory, staging)
                  .run(stage, task);
            }
            return task;
          };
      return run.refusing(
          () ->
              run.shared(
                  work,
                  () -> {
                    if (run.canStage()
                        && (stage == StageKind.INDEX
                            || (stage == StageKind.WRITE && !run.stages()))) {
                      run.commit(context);
                    }
                    return task;
                  }));
    }
    return task;
  }

  /** An equal job may have made the run fall back since this stage was planned. */
  private static boolean mustDecline(BuildRun run, Context context, StageKind stage, RunTask task)
      throws IOException {
    return (Ways.needBroadcasts(stage) && !Ways.fit(run, context))
        || switch (stage) {
          case PROBE, MATCH -> !task.fallenBack() && Ways.hasFallenBack(run);
          case WRITE -> Ways.lackAnswers(run);
          default -> false;
        };
  }

  private BuildRun run(Storage storage, BuildPlan plan, RunTask task) throws IOException {
    Output output =
        task.day() == null ? new Output(plan.out()) : BuildRun.pending(plan.out(), task.day());
    return new BuildRun(storage, output, latest.manifest(storage, output, task.run()));
  }
}
