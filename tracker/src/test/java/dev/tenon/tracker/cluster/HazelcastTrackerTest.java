package dev.tenon.tracker.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.service.TrackerContract;
import dev.tenon.tracker.sql.SqlStore;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HazelcastTrackerTest extends TrackerContract {
  @TempDir Path folder;
  private SqlStore store;
  private HazelcastInstance member;
  private MapEntries entries;

  @Override
  protected Entries open() {
    store = new SqlStore(emptyDatabase());
    Network network = Network.loopback(0, List.of());
    Config config = Configs.member(network);
    MapEntries.configure(config, store);
    Quorum.configure(config, store, 1);
    member = Members.start(config, network);
    entries = new MapEntries(member, store, new Quorum(member, store, false));
    return entries;
  }

  String emptyDatabase() {
    return "jdbc:sqlite:" + folder.resolve("tracker.db");
  }

  @AfterEach
  void stop() {
    member.getLifecycleService().terminate();
    store.close();
  }

  @Test
  void theDatabaseDecidesWhenTheMapIsBehind() {
    entries.replace("k", null, "1");
    Entries.Entry cached = entries.get("k");
    assertThat(store.load("k")).isEqualTo(cached);
    assertThat(store.store("k", new Entries.Entry(2, "2"))).isTrue();
    assertThat(entries.replace("k", cached, "3")).isFalse();
    assertThat(entries.get("k")).isEqualTo(new Entries.Entry(2, "2"));
  }

  @Test
  void javaSerializationIsRefused() {
    assertThatThrownBy(
            () ->
                member
                    .getExecutorService(Call.SERVICE)
                    .submit((Callable<String> & Serializable) () -> "ran")
                    .get(30, TimeUnit.SECONDS))
        .hasStackTraceContaining("is not allowed");
  }

  @Test
  void nothingReachesOutUnlessAskedTo() {
    Config config = member.getConfig();
    assertThat(config.getProperty("hazelcast.phone.home.enabled")).isEqualTo("false");
    assertThat(config.getNetworkConfig().getJoin().isAutoDetectionEnabled()).isFalse();
    assertThat(config.getNetworkConfig().getJoin().getMulticastConfig().isEnabled()).isFalse();
    assertThat(
            member
                .getCluster()
                .getLocalMember()
                .getSocketAddress()
                .getAddress()
                .isLoopbackAddress())
        .isTrue();
  }
}
