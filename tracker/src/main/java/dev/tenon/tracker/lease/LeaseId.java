package dev.tenon.tracker.lease;

/**
 * One attempt at one task.
 *
 * @param submittedAt tells the job from one of the same number in a store that has been replaced
 * @param round how often the job has been retried, so that a retry revives no lease
 * @param step even while the job plans, odd while it runs a stage
 */
public record LeaseId(long job, long submittedAt, int round, int step, int task, int token) {
  public boolean plans() {
    return step % 2 == 0;
  }
}
