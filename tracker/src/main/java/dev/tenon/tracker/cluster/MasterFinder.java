package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.properties.PropertyDefinition;
import com.hazelcast.logging.ILogger;
import com.hazelcast.spi.discovery.AbstractDiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.DiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryStrategyFactory;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives Hazelcast the masters' addresses, which are looked up afresh whenever it asks. */
record MasterFinder(Supplier<List<Address>> addresses) implements DiscoveryStrategyFactory {
  /**
   * Hazelcast's own TCP join passes over a name unless it stands for one of this node's interfaces.
   */
  static MasterFinder at(List<String> masters, int defaultPort) {
    return new MasterFinder(
        () -> masters.stream().flatMap(master -> resolve(master, defaultPort)).toList());
  }

  private static Stream<Address> resolve(String master, int defaultPort) {
    String[] parts = master.split(":", 2);
    int port = parts.length == 2 ? Integer.parseInt(parts[1]) : defaultPort;
    try {
      return Stream.of(InetAddress.getAllByName(parts[0]))
          .filter(Inet4Address.class::isInstance)
          .map(host -> new Address(host, port));
    } catch (UnknownHostException e) {
      // A container's name resolves only once it runs.
      return Stream.of();
    }
  }

  private final class Strategy extends AbstractDiscoveryStrategy {
    Strategy(ILogger logger) {
      super(logger, Map.of());
    }

    @Override
    public Iterable<DiscoveryNode> discoverNodes() {
      return addresses.get().stream().<DiscoveryNode>map(SimpleDiscoveryNode::new).toList();
    }
  }

  @Override
  public Class<? extends DiscoveryStrategy> getDiscoveryStrategyType() {
    return Strategy.class;
  }

  @Override
  @SuppressWarnings("rawtypes")
  public DiscoveryStrategy newDiscoveryStrategy(
      DiscoveryNode local, ILogger logger, Map<String, Comparable> properties) {
    return new Strategy(logger);
  }

  @Override
  public Collection<PropertyDefinition> getConfigurationProperties() {
    return List.of();
  }
}
