package dev.tenon.tracker.lease;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.WorkerView;
import java.util.List;

/**
 * A worker's sign of life.
 *
 * @param lastClaim the latest claim that it has had an answer to; what it got by then and still
 *     works on is in {@code held}
 * @param leaseMillis after how much silence it wants to be taken for dead; 0 for the usual
 */
public record Heartbeat(
    WorkerView.Usage usage,
    WorkerInfo worker,
    boolean draining,
    long lastClaim,
    List<Held> held,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long leaseMillis) {
  public Heartbeat(
      WorkerView.Usage usage,
      WorkerInfo worker,
      boolean draining,
      long lastClaim,
      List<Held> held) {
    this(usage, worker, draining, lastClaim, held, 0);
  }

  public record Held(LeaseId lease, double fraction, long rows) {}

  /** The answer: the leases that the worker has lost, and what the operator wants of it. */
  public record Reply(WorkerView.Mode mode, List<LeaseId> revoked) {}
}
