package dev.tenon.tracker.lease;

/**
 * One attempt at one task.
 *
 * @param step even while the job plans, odd while it runs a stage
 */
public record LeaseId(long job, int step, int task, int token) {
  public boolean plans() {
    return step % 2 == 0;
  }
}
