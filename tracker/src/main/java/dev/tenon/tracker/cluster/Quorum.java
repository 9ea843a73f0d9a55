package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ClusterView;
import dev.tenon.tracker.sql.SqlStore;
import java.util.List;

/** Whether this master may serve. */
final class Quorum {
  private final HazelcastInstance member;
  private final SqlStore store;

  Quorum(HazelcastInstance member, SqlStore store) {
    this.member = member;
    this.store = store;
  }

  /** The masters, oldest first. */
  List<Member> serving() {
    return member.getCluster().getMembers().stream()
        .filter(other -> !other.isLiteMember())
        .toList();
  }

  boolean leads() {
    return serving().get(0).localMember();
  }

  ClusterView view() {
    return new ClusterView(
        member.getConfig().getClusterName(),
        serving().stream().map(Quorum::address).toList(),
        1,
        store.name(),
        null);
  }

  static String address(Member member) {
    return member.getAddress().getHost() + ":" + member.getAddress().getPort();
  }
}
