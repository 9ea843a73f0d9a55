package dev.tenon.tracker.lease;

import dev.tenon.api.WorkerView;
import java.util.List;

/**
 * A worker's sign of life.
 *
 * @param lastClaim the latest claim that it has had an answer to; what it got by then and still
 *     works on is in {@code held}
 */
public record Heartbeat(
    WorkerView.Usage usage, WorkerInfo worker, boolean draining, long lastClaim, List<Held> held) {
  public record Held(LeaseId lease, double fraction, long rows) {}

  /** The answer: the leases that the worker has lost, and what the operator wants of it. */
  public record Reply(WorkerView.Mode mode, List<LeaseId> revoked) {}
}
