package dev.tenon.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A worker that has sent a heartbeat lately. */
public record WorkerView(
    String name,
    Mode mode,
    int slots,
    int running,
    List<String> labels,
    List<String> jobTypes,
    long heartbeatAgeMillis,
    Usage usage,
    List<Task> tasks,
    @Nullable String url) {
  public enum Mode {
    ENABLED,
    /** Takes no new task. */
    DISABLED,
    /** Takes no new task, and exits when its tasks have ended. */
    DRAINING
  }

  /**
   * In bytes, and rows.
   *
   * @param budget what its tasks may use together
   * @param rows that its tasks have gone through since it started
   */
  public record Usage(long heapUsed, long heapMax, long budget, long rows) {
    public static final Usage NONE = new Usage(0, 0, 0, 0);
  }

  /** A task in hand. The stage counts from 0, and is -1 for planning. */
  public record Task(long job, int stage, int index, double progress) {}

  /**
   * A worker that has gone without leaving.
   *
   * @param heardAt its last heartbeat, by the store's clock
   * @param tasks what it then held, which has been queued again
   */
  public record Lost(String name, long heardAt, List<Task> tasks) {}
}
