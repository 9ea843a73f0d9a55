package dev.tenon.jobs.output;

import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import java.io.IOException;
import java.util.Optional;

/**
 * Takes the run of a join or a build from its claim to its report. The order is what keeps an
 * output safe: nothing is deleted before the input has been checked, and staged blocks are not
 * shown before the run has been judged.
 */
public record Planner<R extends OutputRun<R>>(PlanContext context, Stages<R> stages) {
  /** How far a job has come with the stage that has just ended. */
  public enum Reached {
    BEFORE_WRITING,
    WRITTEN,
    SHOWN
  }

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
    return whole ? stages.writing(run) : towardsWriting(run);
  }

  /** Returns nothing if the run cannot be completed, so that another must take its place. */
  public Optional<Plan> next(R run, Reached reached) throws IOException {
    OutputRun.Work<Optional<Plan>> next = () -> after(run, reached);
    return run.mustStartAgain() ? Optional.empty() : run.shared(next, next);
  }

  private Optional<Plan> after(R run, Reached reached) throws IOException {
    if (reached == Reached.BEFORE_WRITING) {
      return Optional.of(
          run.canStage() && run.isFinished() ? stages.writing(run) : towardsWriting(run));
    }
    if (reached == Reached.WRITTEN && !run.isFinished()) {
      stages.judge(run);
    }
    if (run.mustStartAgain()) {
      return Optional.empty();
    }
    if (reached == Reached.WRITTEN && run.stages()) {
      StagedBlocks.publish(run, context);
      return Optional.of(stages.indexing(run));
    }
    return Optional.of(stages.finish(run));
  }

  private Plan towardsWriting(R run) throws IOException {
    Optional<Plan> next = stages.beforeWriting(run);
    if (next.isEmpty() && !run.canStage()) {
      OutputClaim.install(run, context);
    }
    return next.orElseGet(() -> stages.writing(run));
  }
}
