package dev.tenon.tracker.cluster;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.EndpointQualifier;
import com.hazelcast.instance.impl.DefaultNodeContext;
import com.hazelcast.instance.impl.DefaultNodeExtension;
import com.hazelcast.instance.impl.HazelcastInstanceFactory;
import com.hazelcast.instance.impl.Node;
import com.hazelcast.instance.impl.NodeExtension;
import com.hazelcast.internal.server.ServerContext;
import com.hazelcast.internal.util.ByteArrayProcessor;
import com.hazelcast.nio.MemberSocketInterceptor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Makes a member use its config's {@link Gate}, which the open edition would ignore. This rests on
 * Hazelcast's internal classes, so {@code ClusterSecretTest} and the multicast drill fail if a
 * method is no longer called.
 */
final class GatedMember extends DefaultNodeExtension {
  private final Gate gate;

  private GatedMember(Node node, Gate gate) {
    super(node);
    this.gate = gate;
  }

  static HazelcastInstance start(Config config) {
    return HazelcastInstanceFactory.newHazelcastInstance(
        config,
        config.getInstanceName(),
        new DefaultNodeContext() {
          @Override
          public NodeExtension createNodeExtension(Node node) {
            return new GatedMember(node, Configs.gate(config));
          }
        });
  }

  @Override
  public MemberSocketInterceptor getSocketInterceptor(EndpointQualifier endpoint) {
    return gate;
  }

  @Override
  public ByteArrayProcessor createMulticastInputProcessor(ServerContext server) {
    return Announcements.checking(gate.secret());
  }

  @Override
  public ByteArrayProcessor createMulticastOutputProcessor(ServerContext server) {
    return Announcements.signing(gate.secret());
  }

  @Override
  public void afterStart() {
    super.afterStart();
    Future<?> unused =
        node.getNodeEngine()
            .getExecutionService()
            .scheduleWithRepetition(gate::endRevoked, 1, 1, TimeUnit.SECONDS);
  }
}
