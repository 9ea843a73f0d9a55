package dev.tenon.api;

import org.jspecify.annotations.Nullable;

/**
 * A task of a job's current stage.
 *
 * @param partition the partition that its worker holds through it, or -1
 * @param token rises with every attempt
 * @param failure how the latest failed attempt ended
 */
public record TaskView(
    int index,
    int partition,
    State state,
    @Nullable String worker,
    int token,
    @Nullable String waitingFor,
    @Nullable Failure failure) {
  public enum State {
    QUEUED,
    RUNNING,
    PARKED,
    DONE,
    FAILED
  }
}
