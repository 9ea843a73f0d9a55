package dev.tenon.jobs.run;

import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.StagedBlocks;
import java.io.IOException;
import java.util.Optional;

/**
 * Takes the run of a join or a build from its claim to its report. The order is what keeps an
 * output safe: nothing is deleted before the input has been checked, and staged blocks are not
 * shown before the run has been judged.
 */
public record Planner<R extends OutputRun<R>>(
    PlanContext context, Schedule schedule, Stages<R> stages) {

  /**
   * Returns the first stage of a run that has been claimed. It may be one that an earlier job
   * began.
   */
  public Plan begin(R run) throws IOException {
    // This is asked first, since an equal job may finish the run while its partitions are looked
    // at.
    boolean finished = run.isFinished();
    boolean whole = !run.isWaiting() && stages.isWritten(run);
    if (finished && !whole) {
      run.reopen();
    }
    return whole ? writing(run) : towardsWriting(run);
  }

  /** Returns nothing if the run cannot be completed, so that another must take its place. */
  public Optional<Plan> next(R run) throws IOException {
    OutputRun.Work<Optional<Plan>> next = () -> after(run);
    return run.mustStartAgain() ? Optional.empty() : run.shared(next, next);
  }

  private Optional<Plan> after(R run) throws IOException {
    boolean written = schedule.ended() == stages.writer() && !stages.mustWriteAgain(run);
    if (!written && schedule.ended().compareTo(StageKind.INDEX) < 0) {
      return Optional.of(run.canStage() && run.isFinished() ? writing(run) : towardsWriting(run));
    }
    if (written && !run.isFinished()) {
      stages.judge(run);
    }
    if (run.mustStartAgain()) {
      return Optional.empty();
    }
    if (written && run.stages()) {
      StagedBlocks.publish(run, context);
      return Optional.of(schedule.numbered(StageKind.INDEX, run, 1));
    }
    return Optional.of(stages.finish(run));
  }

  /** The task of a partition that is whole only enters it in the index. */
  public Plan writing(R run) {
    return schedule.perPartition(stages.writer(), run, run.outputPartitions());
  }

  private Plan towardsWriting(R run) throws IOException {
    Optional<Plan> next = stages.beforeWriting(run);
    if (next.isEmpty() && !run.canStage()) {
      OutputClaim.install(run, context);
    }
    return next.orElseGet(() -> writing(run));
  }
}
