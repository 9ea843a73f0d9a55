package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.build.BuildReport;
import dev.tenon.api.build.BuildSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.Places;
import dev.tenon.join.scan.Movement;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Scratch;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A training set from many tables, in the stages of {@link BuildTask.Stage}. All input is checked
 * and matched before any block is written or deleted.
 */
public final class BuildJob implements JobType {
  private final Movement movement;

  /** The run of the latest task, since a manifest can list many thousands of files. */
  private volatile @Nullable BuildRun latest;

  public BuildJob() {
    this(Movement.USUAL);
  }

  BuildJob(Movement movement) {
    this.movement = movement;
  }

  @Override
  public String name() {
    return BuildSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    BuildPlan plan = BuildFile.read(context.spec());
    Storage storage = new Storage(context.roots());
    BuildPlanner planner =
        new BuildPlanner(storage, movement, context, plan, BuildReports.required(plan));
    Days days = new Days(storage, context, plan);
    if (context.stages().isEmpty()) {
      if (storage.isFolder(plan.out())
          && storage.exists(plan.out().resolve(plan.daily() ? Output.STATE : BlockFolder.DAYS))) {
        throw badInput(
            "%s holds %s; choose another --out.",
            plan.out(),
            plan.daily() ? "an output that is not by day" : "the days of a build with --each");
      }
      return plan.daily()
          ? days.survey(planner)
          : planner.begin(new Output(plan.out()), plan, BuildInputs.find(storage, plan));
    }
    BuildTask.Stage stage = BuildTask.Stage.of(context.stages().get(context.stages().size() - 1));
    BuildTask last = context.results().get(0).as(BuildTask.class);
    if (stage == BuildTask.Stage.SURVEY || stage == BuildTask.Stage.INDEX) {
      return stage == BuildTask.Stage.SURVEY
          ? days.after("", planner)
          : new Plan.Done(days.finish());
    }
    BuildRun run = run(storage, plan, last);
    if (stage != BuildTask.Stage.WRITE) {
      return refusing(run, () -> planner.next(run, stage, last));
    }
    BuildReport report = planner.finish(run);
    return last.day() == null ? new Plan.Done(Json.of(report)) : days.after(last.day(), planner);
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    BuildPlan plan = BuildFile.read(context.spec());
    Storage storage = new Storage(context.roots());
    BuildTask task = context.payload().as(BuildTask.class);
    BuildTask.Stage stage = BuildTask.Stage.of(context.stage());
    long memory =
        plan.memory() == 0
            ? context.memory()
            : Math.min(context.memory(), plan.memory() / context.slots());
    switch (stage) {
      case SURVEY ->
          new FileFacts(storage, context, plan).survey(task.group(), task.number(), memory);
      case INDEX -> DayBlocks.commit(storage, plan.out(), context);
      default -> {
        BuildRun run = run(storage, plan, task);
        refusing(
            run,
            () -> {
              try (Scratch.Staging staging = new Scratch(storage, run.scratch()).staging()) {
                new BuildWork(run, context, memory, staging).run(stage, task);
              }
              return task;
            });
      }
    }
    return Outcome.done(task);
  }

  private static <T> T refusing(BuildRun run, Places.Check<T> work) throws IOException {
    try {
      return work.run();
    } catch (TenonException e) {
      if (e.code() == ErrorCode.BAD_INPUT) {
        run.refuse();
      }
      throw e;
    }
  }

  private BuildRun run(Storage storage, BuildPlan plan, BuildTask task) throws IOException {
    Output output = new Output(plan.out(), task.day());
    BuildRun known = latest;
    BuildRun run =
        known != null && known.name().equals(task.run()) && storage.exists(known.folder())
            ? new BuildRun(storage, output, known.manifest())
            : BuildRun.named(storage, output, task.run());
    latest = run;
    return run;
  }
}
