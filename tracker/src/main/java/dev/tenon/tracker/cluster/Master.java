package dev.tenon.tracker.cluster;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.MembershipAdapter;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A data member that serves the tracker from a store. */
public final class Master implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Master.class);

  private final HazelcastInstance member;
  private volatile boolean closed;
  private final Services services;
  private final Quorum quorum;

  /** Joins the cluster, unless that has another store or another number of masters. */
  public Master(Network network, SqlStore store, int masters, Duration keep) {
    Config config = Configs.member(network);
    MapEntries.configure(config, store);
    Quorum.configure(config, store, masters);
    member = Members.start(config, network);
    quorum = new Quorum(member, store, network.isUnguarded());
    checkBelonging();
    // Not before, or a master that is refused would keep the older ones from starting again.
    store.upgrade();
    services = new Services(new MapEntries(member, store, quorum), keep).start();
    member.getUserContext().put(Call.SERVICE, services);
    member
        .getCluster()
        .addMembershipListener(
            new MembershipAdapter() {
              @Override
              public void memberRemoved(MembershipEvent event) {
                left(event.getMember().getAttribute(HazelcastTransport.SESSION));
              }
            });
  }

  private void left(@Nullable String session) {
    try {
      if (session != null) {
        services.dropped(session);
      }
    } catch (TenonException e) {
      LOG.info(
          "The worker {} has left; its tasks are queued again when their leases end.",
          WorkerInfo.nameOf(requireNonNull(session)));
    }
  }

  private void checkBelonging() {
    String refusal = quorum.refusal();
    if (refusal != null) {
      member.shutdown();
      throw new TenonException(ErrorCode.CONFLICT, refusal);
    }
  }

  /**
   * Blocks while it serves, and logs each change of its readiness. Throws if a merge shows that it
   * does not belong.
   */
  public void serve() throws InterruptedException {
    String said = "";
    for (; !closed; Thread.sleep(1000)) {
      if (member.getLifecycleService().isRunning()) {
        checkBelonging();
        ClusterView view = quorum.view();
        String news =
            view.notReady() == null
                ? "Ready, with the masters " + String.join(", ", view.masters()) + "."
                : "Not ready: " + view.notReady();
        if (!news.equals(said) && !closed) {
          LOG.info("{}", news);
        }
        said = news;
      }
    }
  }

  /** Whether this is the master that does the periodic work. */
  public boolean leads() {
    return member.getLifecycleService().isRunning() && quorum.leads();
  }

  public Services link() {
    return services;
  }

  /** Where workers join it. */
  public String address() {
    return Quorum.address(member.getCluster().getLocalMember());
  }

  /** Leaves the store open. */
  @Override
  public void close() {
    closed = true;
    services.close();
    member.shutdown();
  }
}
