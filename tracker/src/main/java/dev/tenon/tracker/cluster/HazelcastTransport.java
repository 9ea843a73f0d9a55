package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.lease.Protocol;
import dev.tenon.tracker.remote.RemoteCall;
import dev.tenon.tracker.remote.RemoteLink;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls from a Hazelcast client or lite member. They go to the oldest master that it sees. */
public final class HazelcastTransport implements RemoteLink.Transport {
  /** The member attribute by which a master knows whose tasks to take back when a member leaves. */
  static final String SESSION = "tenon.session";

  private static final Logger LOG = LoggerFactory.getLogger(HazelcastTransport.class);
  private static final long CALL_SECONDS = 30;

  private final HazelcastInstance node;
  private final String cluster;
  private final Discovery discovery;
  private final Gate gate;

  private HazelcastTransport(
      HazelcastInstance node, String cluster, Discovery discovery, Gate gate) {
    this.node = node;
    this.cluster = cluster;
    this.discovery = discovery;
    this.gate = gate;
  }

  /** Connects a Hazelcast client, or says that nobody answers. */
  public static RemoteLink client(String cluster, List<String> masters, ClusterSecret secret) {
    if (masters.isEmpty()) {
      throw badInput("Name at least one master, as HOST:PORT.");
    }
    Discovery.Tcp addresses = new Discovery.Tcp(masters);
    Gate gate = new Gate(secret, Gate.LIMIT);
    return new RemoteLink(
            new HazelcastTransport(
                HazelcastClient.newHazelcastClient(Configs.client(cluster, addresses, gate)),
                cluster,
                addresses,
                gate))
        .checked();
  }

  /** Starts a lite member, which joins the masters whenever they can be reached. */
  public static RemoteLink worker(Network network, String session) {
    LOG.info("Looking for the cluster '{}' {}.", network.cluster(), network.discovery().where());
    Config config = Configs.liteMember(network);
    config.getMemberAttributeConfig().setAttribute(SESSION, session);
    return new RemoteLink(
        new HazelcastTransport(
            Members.start(config, network),
            network.cluster(),
            network.discovery(),
            Configs.gate(config)));
  }

  @Override
  public @Nullable Object send(RemoteCall call) {
    return call.result(answer(call));
  }

  private String answer(RemoteCall call) {
    try {
      Member master =
          node.getCluster().getMembers().stream()
              .filter(member -> !member.isLiteMember())
              .findFirst()
              .orElseThrow(this::noMaster);
      if (Quorum.protocolOf(master) != Protocol.CURRENT && call.carriesHeartbeat()) {
        throw new TenonException(
            ErrorCode.FORBIDDEN,
            Protocol.mismatch(
                "the master " + Quorum.address(master), Quorum.protocolOf(master), "this worker"));
      }
      return node.getExecutorService(Call.SERVICE)
          .submitToMember(new Call(call), master)
          .get(CALL_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TenonException(ErrorCode.UNAVAILABLE, "The call to the master was interrupted.", e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      throw MapEntries.unavailable(e);
    }
  }

  /** Only a refusal by every master that was named is final, since one may learn a secret late. */
  private TenonException noMaster() {
    String problem = gate.problem();
    if (problem != null
        && discovery instanceof Discovery.Tcp tcp
        && gate.refusals() >= Math.max(1, tcp.masters().size())) {
      return new TenonException(ErrorCode.UNAUTHORIZED, problem);
    }
    String absent =
        "No master of the cluster '"
            + cluster
            + "' answers "
            + discovery.where()
            + "."
            + (problem == null ? "" : " " + problem)
            + (discovery instanceof Discovery.Multicast
                ? " One with another cluster secret would not."
                : "");
    return new TenonException(
        ErrorCode.UNAVAILABLE, requireNonNullElse(Configs.discoveryProblem(node), absent));
  }

  @Override
  public Runnable listen(Consumer<String> listener) {
    return MapEntries.listen(node, listener);
  }

  @Override
  public void close() {
    node.shutdown();
  }
}
