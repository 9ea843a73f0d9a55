package dev.tenon.tracker.cluster;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientConnectionStrategyConfig;
import com.hazelcast.config.ClassFilter;
import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.ExecutorConfig;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SocketInterceptorConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.spi.impl.executionservice.ExecutionService;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds every Hazelcast config. Left to its defaults, Hazelcast would phone home, probe cloud
 * metadata addresses, send multicast and listen on every interface.
 */
final class Configs {
  private static final String AWS = "tenon.aws";
  private static final Map<String, String> PROPERTIES =
      Map.ofEntries(
          Map.entry("hazelcast.phone.home.enabled", "false"),
          Map.entry("hazelcast.socket.bind.any", "false"),
          Map.entry("hazelcast.logging.details.enabled", "false"),
          // A worker must keep its heartbeats up after SIGTERM.
          Map.entry("hazelcast.shutdownhook.enabled", "false"),
          Map.entry("hazelcast.partition.count", "31"),
          Map.entry("hazelcast.wait.seconds.before.join", "0"),
          Map.entry("hazelcast.max.join.seconds", "15"),
          // Notice a frozen member in seconds, and find a restarted master as soon.
          Map.entry("hazelcast.heartbeat.interval.seconds", "1"),
          Map.entry("hazelcast.max.no.heartbeat.seconds", "5"),
          Map.entry("hazelcast.member.list.publish.interval.seconds", "5"),
          Map.entry("hazelcast.merge.first.run.delay.seconds", "2"),
          Map.entry("hazelcast.merge.next.run.delay.seconds", "2"),
          // Despite its name, this is how often a new leader asks each member to follow it. It
          // then drops those that have not yet noticed that the old one is gone. Ten tries take
          // 60 ms, and twenty 3.5 s.
          Map.entry("hazelcast.mastership.claim.timeout.seconds", "20"),
          Map.entry("hazelcast.operation.call.timeout.millis", "10000"),
          Map.entry("hazelcast.graceful.shutdown.max.wait", "10"),
          Map.entry("hazelcast.health.monitoring.level", "OFF"));

  static {
    // Hazelcast logs before it reads any config.
    System.getProperties().putIfAbsent("hazelcast.logging.type", "slf4j");
  }

  private Configs() {}

  static Config member(Network network) {
    return config(network, network.port() == 0 ? Network.MASTER_PORT : network.port());
  }

  static Config liteMember(Network network) {
    return config(network, Network.MASTER_PORT).setLiteMember(true);
  }

  /** The port is that of a master whose address names none. */
  private static Config config(Network network, int masterPort) {
    network.checkGuarded();
    Config config = new Config().setClusterName(network.cluster());
    PROPERTIES.forEach(config::setProperty);
    config.getMetricsConfig().setEnabled(false);
    config.getJetConfig().setEnabled(false);
    config
        .getManagementCenterConfig()
        .setScriptingEnabled(false)
        .setConsoleEnabled(false)
        .setDataAccessEnabled(false);
    restrict(config.getSerializationConfig());
    NetworkConfig listening =
        config
            .getNetworkConfig()
            .setPort(network.port())
            .setPortAutoIncrement(false)
            .setPublicAddress(network.publicAddress());
    listening.setSocketInterceptorConfig(intercepting(new Gate(network.secret(), Gate.LIMIT)));
    // Handshakes run on this pool, whose 16 threads a few silent callers would take up.
    config.addExecutorConfig(
        new ExecutorConfig(ExecutionService.IO_EXECUTOR, 4 * Gate.MAX_UNPROVEN));
    listening.getInterfaces().setEnabled(true).addInterface(network.host());
    JoinConfig join = listening.getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    if (network.discovery() instanceof Discovery.Tcp tcp) {
      join.getTcpIpConfig().setConnectionTimeoutSeconds(2);
      use(MasterFinder.at(tcp.masters(), masterPort), config);
    } else if (network.discovery() instanceof Discovery.Multicast multicast) {
      join.getMulticastConfig()
          .setEnabled(true)
          .setMulticastGroup(multicast.group())
          .setMulticastPort(multicast.port())
          .setMulticastTimeToLive(1)
          .setTrustedInterfaces(Set.copyOf(multicast.trusted()));
    } else if (network.discovery() instanceof Discovery.Aws aws) {
      AwsDiscovery discovery = new AwsDiscovery(aws);
      config.getUserContext().put(AWS, discovery);
      use(new MasterFinder(discovery::addresses), config);
    }
    return config;
  }

  private static SocketInterceptorConfig intercepting(Gate gate) {
    return new SocketInterceptorConfig().setEnabled(true).setImplementation(gate);
  }

  static Gate gate(Config member) {
    return (Gate) member.getNetworkConfig().getSocketInterceptorConfig().getImplementation();
  }

  private static void use(MasterFinder masters, Config config) {
    OldestWorkers workers = new OldestWorkers();
    MasterFinder finder =
        new MasterFinder(
            () ->
                Stream.concat(masters.addresses().get().stream(), workers.addresses().stream())
                    .toList());
    config
        .addListenerConfig(new ListenerConfig(workers))
        .setProperty("hazelcast.discovery.enabled", "true")
        .getNetworkConfig()
        .getJoin()
        .getDiscoveryConfig()
        .addDiscoveryStrategyConfig(new DiscoveryStrategyConfig(finder));
  }

  /** Why this node's discovery has never worked, or null. */
  static @Nullable String discoveryProblem(HazelcastInstance node) {
    return node.getUserContext().get(AWS) instanceof AwsDiscovery aws ? aws.problem() : null;
  }

  /** A client that connects, and reconnects, in the background for as long as it lives. */
  static ClientConfig client(String cluster, Discovery.Tcp masters, Gate gate) {
    ClientConfig config =
        new ClientConfig()
            .setClusterName(cluster)
            .setProperty("hazelcast.client.heartbeat.interval", "1000")
            .setProperty("hazelcast.client.heartbeat.timeout", "5000");
    config.getMetricsConfig().setEnabled(false);
    restrict(config.getSerializationConfig());
    config
        .getNetworkConfig()
        .setAddresses(masters.masters())
        .setConnectionTimeout(2000)
        .setSocketInterceptorConfig(intercepting(gate))
        .getAutoDetectionConfig()
        .setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .setAsyncStart(true)
        .setReconnectMode(ClientConnectionStrategyConfig.ReconnectMode.ASYNC)
        .getConnectionRetryConfig()
        .setInitialBackoffMillis(100)
        .setMaxBackoffMillis(1000)
        .setClusterConnectTimeoutMillis(Long.MAX_VALUE);
    return config;
  }

  /**
   * Only text crosses between nodes. Hazelcast needs Java serialization for its own exceptions and
   * enums, or it cannot merge.
   */
  private static void restrict(SerializationConfig serialization) {
    serialization.addDataSerializableFactory(Call.FACTORY, Call::new);
    ClassFilter own =
        new ClassFilter()
            .addPrefixes("com.hazelcast.", "[Lcom.hazelcast.")
            .addPackages("java.lang", "java.util", "java.util.concurrent")
            .addClasses(
                "[Ljava.lang.StackTraceElement;", "[Ljava.lang.Object;", "java.io.IOException");
    serialization.setJavaSerializationFilterConfig(
        new JavaSerializationFilterConfig().setDefaultsDisabled(true).setWhitelist(own));
    serialization
        .getCompactSerializationConfig()
        .setZeroConfigFilter(
            new JavaSerializationFilterConfig()
                .setDefaultsDisabled(true)
                .setWhitelist(new ClassFilter().addClasses("none")));
  }
}
