package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Frees a node that waits for ever on a Hazelcast leader, the oldest member, that it has given up.
 *
 * <p>Hazelcast 5.7 asks whether a node should take over only at the moment when it comes to suspect
 * another. If a member in between is removed after that, by a late message from the leader, nothing
 * asks again. So this suspects a silent leader again, for which Hazelcast has no public call.
 */
final class LeaderWatchdog implements Runnable {
  /**
   * Longer than Hazelcast's own wait. Looks are counted, not timed, so a pause of this process adds
   * only one.
   */
  private static final int SILENT_LOOKS = 8;

  private final ClusterServiceImpl cluster;
  private long lastHeard;
  private int silentLooks;

  private LeaderWatchdog(ClusterServiceImpl cluster) {
    this.cluster = cluster;
  }

  /** Looks once a second, until the node shuts down. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void watch(HazelcastInstance node) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work, "tenon-leader-watchdog");
              thread.setDaemon(true);
              return thread;
            });
    timer.scheduleWithFixedDelay(
        new LeaderWatchdog(((HazelcastInstanceProxy) node).getOriginal().node.getClusterService()),
        1,
        1,
        TimeUnit.SECONDS);
    node.getLifecycleService()
        .addLifecycleListener(
            event -> {
              if (event.getState() == LifecycleEvent.LifecycleState.SHUTTING_DOWN) {
                timer.shutdown();
              }
            });
  }

  @Override
  public void run() {
    Member leader = cluster.getMembers().stream().findFirst().orElse(null);
    if (leader == null || leader.localMember()) {
      silentLooks = 0;
      return;
    }
    long heard = cluster.getClusterHeartbeatManager().getLastHeartbeatTime(leader);
    silentLooks = heard == lastHeard ? silentLooks + 1 : 0;
    lastHeard = heard;
    if (silentLooks >= SILENT_LOOKS) {
      cluster.suspectMember(leader, "It is still silent.", false);
    }
  }
}
