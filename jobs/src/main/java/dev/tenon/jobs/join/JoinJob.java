package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.join.driver.Followers;
import dev.tenon.jobs.join.driver.InputCheck;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.MatchAhead;
import dev.tenon.jobs.join.driver.OrderedOutput;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.driver.StreamedOutput;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.output.LatestRun;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.jobs.run.Schedule;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The join, in the stages of {@link StageKind}. Finished files are checked whole before any block
 * is shown or deleted, so that bad input is refused in time. Each task of the last stage writes one
 * partition.
 */
public final class JoinJob implements JobType {

  private final LatestRun<Manifest> latest =
      new LatestRun<>(JoinSpec.TYPE, Manifest.VERSION, Manifest.class, Manifest::run);

  private final Followers followers;
  private final Movement movement;
  private final Function<List<Path>, Storage> storages;

  /** What a task parks with. Version 1 had the step alone. */
  private record Paused(long step, long read, long written) {
    static Paused of(Json checkpoint) {
      return checkpoint.as(Object.class) instanceof Map
          ? checkpoint.as(Paused.class)
          : new Paused(requireNonNullElse(checkpoint.as(Long.class), 0L), 0, 0);
    }
  }

  public JoinJob() {
    this(Movement.USUAL, Storage::new);
  }

  /** The function gives each task its storage, within its worker's roots. */
  JoinJob(Movement movement, Function<List<Path>, Storage> storages) {
    this.movement = movement;
    followers = new Followers(movement.batchRows());
    this.storages = storages;
  }

  @Override
  public String name() {
    return JoinSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    boolean mayStream = true;
    Schedule schedule = Schedule.of(context);
    if (!schedule.isNew()) {
      Run run = run(context, schedule.firstResult());
      Optional<Plan> plan = new JoinStages(context, schedule, followers).next(run);
      if (plan.isPresent()) {
        return plan.get();
      }
      mayStream = !run.hasGivenUp();
      context.dropBlocks();
    }
    return new JoinStages(context, schedule.anew(), followers)
        .first(storages.apply(context.roots()), movement, mayStream);
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    RunTask task = context.payload().as(RunTask.class);
    Paused before = Paused.of(context.checkpoint());
    Run run = run(context, task);
    if (run.mustStartAgain()) {
      // The planner then sees the same.
      return Outcome.done(task);
    }
    try (JoinAttempt attempt = new JoinAttempt(run, context, movement, before.step())) {
      OutputRun.Work<Optional<Pause>> onceFinished =
          () ->
              run.canStage() && StageKind.of(context.stage()).compareTo(StageKind.JOIN) < 0
                  ? Optional.empty()
                  : work(attempt, task);
      Pause wait =
          run.refusing(() -> run.shared(() -> work(attempt, task), onceFinished)).orElse(null);
      long read = before.read() + run.storage().traffic().read.sum();
      long written = before.written() + run.storage().traffic().written.sum();
      return wait == null
          ? Outcome.done(task.moved(read, written))
          : new Outcome.Parked(
              Json.of(new Paused(attempt.indexedStep(), read, written)),
              wait.reason(),
              wait.events(),
              wait.timeoutMillis());
    } catch (InternalError e) {
      throw run.storage()
          .blame(
              e,
              Stream.of(Side.values())
                  .flatMap(side -> run.manifest().files(side).stream())
                  .toList());
    }
  }

  /** Returns how to wait, unless the task is done. */
  private Optional<Pause> work(JoinAttempt attempt, RunTask task) throws IOException {
    Role role = Role.of(attempt.plan);
    return switch (StageKind.of(attempt.context.stage())) {
      case INIT -> {
        Optional<Pause> wait = role.awaitStart(attempt);
        yield wait.isEmpty() && role.grows(attempt.run) ? SourceLayout.fix(attempt) : wait;
      }
      case SCAN, RESCAN -> {
        Scans scans = new Scans(attempt.run);
        scans.read(
            scans.readings().of(task),
            attempt.plan,
            attempt.memory(),
            attempt.newStaging(),
            attempt.context::progress);
        yield Optional.empty();
      }
      case CHECK -> {
        Optional<Pause> wait =
            attempt.run.manifest().grows() ? SourceLayout.fix(attempt) : Optional.empty();
        yield wait.isEmpty() ? InputCheck.run(attempt, task.number()) : wait;
      }
      case MATCH -> {
        if (attempt.run.manifest().ordered()) {
          new OrderedOutput(attempt).match(task.number());
        } else {
          MatchAhead.count(attempt, task.number());
        }
        yield Optional.empty();
      }
      case SEND -> {
        new OrderedOutput(attempt).send(task.number());
        yield Optional.empty();
      }
      case INTERSECT -> role.work(attempt, task.number());
      case JOIN -> join(attempt, role, task.number());
      case INDEX -> {
        attempt.run.commit(attempt.context);
        yield Optional.empty();
      }
      case READY -> role.awaitEnd(attempt);
      case SURVEY, PURGE, PROBE, WRITE ->
          throw new IllegalStateException("Only a build has the stage " + attempt.context.stage());
    };
  }

  private Optional<Pause> join(JoinAttempt attempt, Role role, int partition) throws IOException {
    Run run = attempt.run;
    Optional<Run.Joined> done = run.joined(partition);
    if (done.isPresent()) {
      run.unlessStaged(attempt.context::commit).accept(done.get().blocks());
      return Optional.empty();
    }
    if (run.manifest().streamed()) {
      StreamedOutput.write(attempt, followers, partition);
      return Optional.empty();
    }
    Optional<Pause> wait = Optional.empty();
    if (run.manifest().ordered()) {
      new OrderedOutput(attempt).write(partition);
    } else {
      wait = role.join(attempt, partition);
    }
    if (wait.isEmpty()) {
      // Blocks that a checkpoint counts as written are not written again.
      if (run.joined(partition).isEmpty()) {
        throw new TenonException(
            ErrorCode.CONFLICT,
            "Blocks of partition "
                + partition
                + " were deleted while the join was unfinished; run it again with --overwrite.");
      }
      new Scans(run).free(partition);
    }
    return wait;
  }

  private Run run(Context context, RunTask task) throws IOException {
    Storage storage = storages.apply(context.roots());
    Output output = Plans.output(Plans.of(context.spec()));
    return new Run(storage, output, latest.manifest(storage, output, task.run()));
  }
}
