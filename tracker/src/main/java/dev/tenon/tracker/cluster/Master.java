package dev.tenon.tracker.cluster;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.MembershipAdapter;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Link;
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
  private final Services services;

  public Master(Network network, SqlStore store, Duration keep) {
    Config config = Configs.member(network);
    MapEntries.configure(config, store);
    member = Configs.start(config, network);
    services = new Services(new MapEntries(member, store, new Quorum(member, store)), keep).start();
    member.getUserContext().put(Call.SERVICE, services);
    member
        .getCluster()
        .addMembershipListener(
            new MembershipAdapter() {
              @Override
              public void memberRemoved(MembershipEvent event) {
                left(event.getMember().getAttribute(RemoteLink.SESSION));
              }
            });
  }

  private void left(@Nullable String session) {
    try {
      if (session != null) {
        services.dispatch().leave(session);
      }
    } catch (TenonException e) {
      LOG.info(
          "The worker {} has left; its tasks are queued again when their leases end.",
          WorkerInfo.nameOf(requireNonNull(session)));
    }
  }

  public Link link() {
    return services;
  }

  /** Where workers join it. */
  public String address() {
    return Quorum.address(member.getCluster().getLocalMember());
  }

  /** Leaves the store open. */
  @Override
  public void close() {
    services.close();
    member.shutdown();
  }
}
