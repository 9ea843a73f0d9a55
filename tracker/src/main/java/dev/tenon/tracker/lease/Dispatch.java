package dev.tenon.tracker.lease;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.Tokens;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.join.JoinProgress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tracker as a worker uses it. Every call may be repeated. */
public interface Dispatch {
  /** The signal that there may be tasks to claim. */
  String WORK = "work";

  Heartbeat.Reply heartbeat(Heartbeat heartbeat);

  /** Takes the reports, ignoring those with a stale token, and then answers the claim. */
  List<Lease> exchange(Exchange exchange);

  /** Throws unless the lease holds. */
  void confirm(LeaseId lease);

  void commit(LeaseId lease, List<Block> blocks);

  void show(LeaseId lease, int partition, JoinProgress progress);

  /** For a planner, the results of the stage before it. */
  Page<Json> results(LeaseId lease, @Nullable String after);

  void declare(LeaseId lease, Dataset dataset);

  /** As {@link dev.tenon.api.spi.PlanContext#claimOutput}. */
  void claimOutput(LeaseId lease, List<String> paths, boolean anew);

  /** As {@link dev.tenon.api.spi.PlanContext#dropBlocks}. */
  void dropBlocks(LeaseId lease);

  long count(String event);

  long now();

  /**
   * What the masters allow a caller whose {@code Authorization} header has this digest, or null if
   * they have no tokens.
   */
  Tokens.@Nullable Role roleOf(String digest);

  /** Says that a worker is gone, so that what it held is queued again at once. */
  void leave(String session);
}
