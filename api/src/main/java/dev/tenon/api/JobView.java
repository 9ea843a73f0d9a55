package dev.tenon.api;

import dev.tenon.api.join.JoinProgress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as it stands. Times are epoch milliseconds by the store's clock.
 *
 * @param waitingFor why a running job has no task at work, or null
 * @param waitingSince when that wait began, or 0 if that is not known
 * @param endedAt 0 while it runs
 * @param replacedBy the job that has since written over its output, or null
 * @param progress of a join that has begun to match, and has not succeeded
 */
public record JobView(
    long id,
    String type,
    Json spec,
    State state,
    Phase phase,
    @Nullable String waitingFor,
    long waitingSince,
    List<Stage> stages,
    Json result,
    @Nullable Failure failure,
    long submittedAt,
    long endedAt,
    @Nullable Long replacedBy,
    @Nullable JoinProgress progress) {
  public enum State {
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED
  }

  /**
   * Fedlearner's names. A job is in init before its first stage and in a stage named {@code init},
   * and ready in a stage named {@code ready} and while it plans after a stage.
   */
  public enum Phase {
    INIT,
    PROCESSING,
    READY,
    FINISHED,
    FAILED
  }

  /**
   * A stage so far.
   *
   * @param progress from 0 to 1, the running tasks' share included
   */
  public record Stage(String name, int tasks, int done, int running, double progress, long rows) {}

  public boolean ended() {
    return state != State.RUNNING;
  }
}
