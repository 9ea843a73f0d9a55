package dev.tenon.tracker.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the other members do when the oldest, which leads them, goes. */
class TakeoverTest {
  private final List<HazelcastInstance> nodes = new ArrayList<>();

  @AfterEach
  void stop() {
    nodes.forEach(node -> node.getLifecycleService().terminate());
  }

  /** It sends no heartbeats and seeks no merge, as if its links were cut. */
  private HazelcastInstance start() {
    Network network =
        Network.loopback(
            0,
            nodes.stream()
                .map(node -> Quorum.address(node.getCluster().getLocalMember()))
                .toList());
    Config config = Configs.member(network);
    for (String name :
        List.of("heartbeat.interval", "merge.first.run.delay", "member.list.publish.interval")) {
      config.setProperty("hazelcast." + name + ".seconds", "600");
    }
    config.setProperty("hazelcast.max.no.heartbeat.seconds", "6000");
    nodes.add(Members.start(config, network));
    return nodes.get(nodes.size() - 1);
  }

  private static void suspect(HazelcastInstance by, HazelcastInstance other) {
    Member member =
        by.getCluster().getMembers().stream()
            .filter(other.getCluster().getLocalMember()::equals)
            .findFirst()
            .orElseThrow();
    ((HazelcastInstanceProxy) by)
        .getOriginal()
        .node
        .getClusterService()
        .suspectMember(member, "a test", false);
  }

  @Test
  void aNodeThatNoticesTheLossLaterThanTheNewLeaderStaysInTheCluster() {
    HazelcastInstance oldest = start();
    HazelcastInstance second = start();
    HazelcastInstance third = start();
    await().until(() -> second.getCluster().getMembers().size() == 3);
    // The second asks to lead at once. The third refuses until it has failed to reconnect.
    suspect(second, oldest);
    oldest.getLifecycleService().terminate();
    await().until(() -> second.getCluster().getMembers().size() < 3);
    assertThat(second.getCluster().getMembers())
        .containsExactly(second.getCluster().getLocalMember(), third.getCluster().getLocalMember());
  }

  @Test
  void aNodeTakesOverWhenTheOneBeforeItIsRemovedByALeaderThatItHasGivenUp() {
    HazelcastInstance oldest = start();
    HazelcastInstance second = start();
    HazelcastInstance third = start();
    suspect(third, oldest);
    suspect(oldest, second);
    await()
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(
            () -> assertThat(third.getCluster().getMembers()).first().matches(Member::localMember));
  }
}
