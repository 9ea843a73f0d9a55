package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.lease.Protocol;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.sql.SqlStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether this master may serve: discovery works, and it sees a majority of masters that agree on
 * the store.
 */
final class Quorum {
  private static final String STORE_ID = "tenon.store.id";
  private static final String STORE_NAME = "tenon.store.name";
  private static final String EXPECTED = "tenon.masters";
  private static final String PROTOCOL = "tenon.protocol";

  private final HazelcastInstance member;
  private final SqlStore store;
  private final int expected;
  private final boolean insecure;

  Quorum(HazelcastInstance member, SqlStore store, boolean insecure) {
    this.insecure = insecure;
    this.member = member;
    this.store = store;
    expected = Integer.parseInt(member.getCluster().getLocalMember().getAttribute(EXPECTED));
  }

  static void configure(Config config, SqlStore store, int expected) {
    config
        .getMemberAttributeConfig()
        .setAttribute(PROTOCOL, Integer.toString(Protocol.CURRENT))
        .setAttribute(STORE_ID, store.id())
        .setAttribute(STORE_NAME, store.name())
        .setAttribute(EXPECTED, Integer.toString(expected));
  }

  /** The masters, oldest first. */
  private List<Member> masters() {
    return member.getCluster().getMembers().stream()
        .filter(other -> !other.isLiteMember())
        .toList();
  }

  /** The masters, or an error that says why this one does not serve. */
  List<Member> serving() {
    String problem = Configs.discoveryProblem(member);
    if (problem != null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, problem);
    }
    List<Member> masters = masters();
    long agreeing =
        masters.stream()
            .filter(other -> protocolOf(other) == Protocol.CURRENT && difference(other) == null)
            .count();
    if (agreeing * 2 <= expected) {
      throw new TenonException(
          ErrorCode.UNAVAILABLE,
          "This master sees "
              + agreeing
              + " of "
              + expected
              + " masters, and needs "
              + (expected / 2 + 1)
              + "; start the others, or check the network and the discovery settings.");
    }
    return masters;
  }

  /**
   * Why this master does not belong in the cluster that it has found, or null. The oldest master
   * sets the terms.
   */
  @Nullable String refusal() {
    List<Member> masters = masters();
    if (!masters.isEmpty() && protocolOf(masters.get(0)) != Protocol.CURRENT) {
      return Protocol.mismatch(
          "the master " + address(masters.get(0)), protocolOf(masters.get(0)), "this master");
    }
    String difference = masters.isEmpty() ? null : difference(masters.get(0));
    return difference == null
        ? null
        : "The cluster's master "
            + address(masters.get(0))
            + " has "
            + difference
            + "; give all masters the same --store and --masters, or another --cluster.";
  }

  private @Nullable String difference(Member other) {
    if (!store.id().equals(other.getAttribute(STORE_ID))) {
      return "the store "
          + other.getAttribute(STORE_NAME)
          + ", and this one another, "
          + store.name();
    }
    return Integer.toString(expected).equals(other.getAttribute(EXPECTED))
        ? null
        : "--masters " + other.getAttribute(EXPECTED) + ", and this one " + expected;
  }

  boolean leads() {
    return masters().stream().findFirst().filter(Member::localMember).isPresent();
  }

  ClusterView view() {
    String notReady = null;
    try {
      serving();
      store.ping();
    } catch (TenonException e) {
      notReady = e.getMessage();
    }
    return new ClusterView(
        member.getConfig().getClusterName(),
        masters().stream().map(Quorum::address).toList(),
        expected,
        store.name(),
        notReady,
        member.getCluster().getMembers().stream()
            .map(
                node ->
                    new ClusterView.Member(
                        address(node),
                        Optional.ofNullable(node.getAttribute(HazelcastTransport.SESSION))
                            .map(WorkerInfo::nameOf)
                            .orElse(null)))
            .toList(),
        insecure);
  }

  static String address(Member member) {
    return member.getAddress().getHost() + ":" + member.getAddress().getPort();
  }

  static int protocolOf(Member master) {
    return Integer.parseInt(master.getAttribute(PROTOCOL));
  }
}
