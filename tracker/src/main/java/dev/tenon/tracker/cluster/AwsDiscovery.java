package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Address;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the hosts that AWS lists, and remembers why there are none. */
final class AwsDiscovery {
  /** Hazelcast asks every two seconds, which would eat into the account's rate limit. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(15);

  private final Discovery.Aws aws;
  private List<Address> found = List.of();
  private long askedAt;
  private volatile @Nullable String problem = "AWS discovery has not answered yet.";

  AwsDiscovery(Discovery.Aws aws) {
    this.aws = aws;
  }

  /** Why no host has ever been found, or null. A later failure leaves the last answer in use. */
  @Nullable String problem() {
    return problem;
  }

  synchronized List<Address> addresses() {
    if (!found.isEmpty() && System.nanoTime() - askedAt < FRESH_NANOS) {
      return found;
    }
    askedAt = System.nanoTime();
    String failure =
        "AWS discovery lists no running host; check the region, and the tag, security group or ECS"
            + " cluster.";
    try {
      List<Address> listed = new ArrayList<>();
      for (String host : AwsHosts.list(aws)) {
        listed.add(new Address(host, aws.port()));
      }
      found = listed.isEmpty() ? found : listed;
    } catch (RuntimeException | UnknownHostException e) {
      failure = "AWS discovery failed: " + e.getMessage();
    }
    problem = found.isEmpty() ? failure : null;
    return found;
  }
}
