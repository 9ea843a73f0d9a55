package dev.tenon.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task of one of a job's stages.
 *
 * @param partition the partition that its worker holds through it, or -1
 * @param token rises with every attempt
 * @param failure how the latest failed attempt ended
 * @param progress from 0 to 1
 * @param attempts the latest few, oldest first
 */
public record TaskView(
    int index,
    int partition,
    State state,
    @Nullable String worker,
    int token,
    @Nullable String waitingFor,
    @Nullable Failure failure,
    double progress,
    long rows,
    List<Attempt> attempts) {
  public enum State {
    QUEUED,
    RUNNING,
    PARKED,
    DONE,
    FAILED
  }

  /** How an attempt has ended, if it has. */
  public enum Ending {
    RUNNING,
    DONE,
    PARKED,
    FAILED,
    LOST,
    HANDED_BACK
  }

  /**
   * One try at the task. Times are epoch milliseconds by the store's clock.
   *
   * @param endedAt 0 while it runs
   * @param log the end of what a failed attempt logged, and where it failed; kept for the latest
   *     failure only
   */
  public record Attempt(
      int token,
      String worker,
      long startedAt,
      long endedAt,
      Ending ending,
      @Nullable Failure failure,
      @Nullable String log) {}
}
