package dev.tenon.api;

import java.util.List;

/** A worker that has sent a heartbeat lately. */
public record WorkerView(
    String name,
    Mode mode,
    int slots,
    int running,
    List<String> labels,
    List<String> jobTypes,
    long heartbeatAgeMillis) {
  public enum Mode {
    ENABLED,
    /** Takes no new task. */
    DISABLED,
    /** Takes no new task, and exits when its tasks have ended. */
    DRAINING
  }
}
