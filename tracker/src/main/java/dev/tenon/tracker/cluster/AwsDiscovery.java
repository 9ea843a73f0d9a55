package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.properties.PropertyDefinition;
import com.hazelcast.logging.ILogger;
import com.hazelcast.spi.discovery.AbstractDiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.DiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryStrategyFactory;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives Hazelcast the hosts that AWS lists, and remembers why there are none. */
final class AwsDiscovery implements DiscoveryStrategyFactory {
  /** Hazelcast asks every two seconds, which would eat into the account's rate limit. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(15);

  private final Discovery.Aws aws;
  private List<DiscoveryNode> found = List.of();
  private long askedAt;
  private volatile @Nullable String problem = "AWS discovery has not answered yet.";

  AwsDiscovery(Discovery.Aws aws) {
    this.aws = aws;
  }

  /** Why no host has ever been found, or null. A later failure leaves the last answer in use. */
  @Nullable String problem() {
    return problem;
  }

  private synchronized List<DiscoveryNode> nodes() {
    if (!found.isEmpty() && System.nanoTime() - askedAt < FRESH_NANOS) {
      return found;
    }
    askedAt = System.nanoTime();
    String failure =
        "AWS discovery lists no running host; check the region, and the tag, security group or ECS"
            + " cluster.";
    try {
      List<DiscoveryNode> listed = new ArrayList<>();
      for (String host : AwsHosts.list(aws)) {
        listed.add(new SimpleDiscoveryNode(new Address(host, aws.port())));
      }
      found = listed.isEmpty() ? found : listed;
    } catch (RuntimeException | UnknownHostException e) {
      failure = "AWS discovery failed: " + e.getMessage();
    }
    problem = found.isEmpty() ? failure : null;
    return found;
  }

  private final class Strategy extends AbstractDiscoveryStrategy {
    Strategy(ILogger logger) {
      super(logger, Map.of());
    }

    @Override
    public Iterable<DiscoveryNode> discoverNodes() {
      return nodes();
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
