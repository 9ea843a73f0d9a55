package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.service.Cells;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.RetryPolicy;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tracker from a node that is no master. Calls go to the oldest master that it sees. */
public final class RemoteLink implements Link {
  /** The member attribute by which a master knows whose tasks to take back when a member leaves. */
  static final String SESSION = "tenon.session";

  private static final Logger LOG = LoggerFactory.getLogger(RemoteLink.class);
  private static final long CALL_SECONDS = 30;

  private final HazelcastInstance node;
  private final String absent;

  private RemoteLink(HazelcastInstance node, String cluster, Discovery discovery) {
    this.node = node;
    this.absent = "No master of the cluster '" + cluster + "' answers " + discovery.where() + ".";
  }

  /** Connects a Hazelcast client, or says that nobody answers. */
  public static RemoteLink client(String cluster, List<String> masters) {
    if (masters.isEmpty()) {
      throw badInput("Name at least one master, as HOST:PORT.");
    }
    Discovery.Tcp addresses = new Discovery.Tcp(masters);
    RemoteLink link =
        new RemoteLink(
            HazelcastClient.newHazelcastClient(Configs.client(cluster, addresses)),
            cluster,
            addresses);
    try {
      new RetryPolicy(Duration.ofSeconds(20)).call(link.tracker()::cluster);
      return link;
    } catch (TenonException e) {
      link.close();
      throw e;
    }
  }

  /** Starts a lite member, which joins the masters whenever they can be reached. */
  public static RemoteLink worker(Network network, String session) {
    LOG.info("Looking for the cluster '{}' {}.", network.cluster(), network.discovery().where());
    Config config = Configs.liteMember(network);
    config.getMemberAttributeConfig().setAttribute(SESSION, session);
    return new RemoteLink(Members.start(config, network), network.cluster(), network.discovery());
  }

  @Override
  public Tracker tracker() {
    return proxy(Tracker.class);
  }

  @Override
  public Dispatch dispatch() {
    return proxy(Dispatch.class);
  }

  @Override
  public Cells cells() {
    return proxy(Cells.class);
  }

  @Override
  public Datasets datasets() {
    return proxy(Datasets.class);
  }

  @Override
  public Feeds feeds() {
    return proxy(Feeds.class);
  }

  @Override
  public Sources sources() {
    return proxy(Sources.class);
  }

  @Override
  public Sources sources(LeaseId lease) {
    return proxy(Sources.class, lease);
  }

  private <T> T proxy(Class<T> service) {
    return proxy(service, null);
  }

  private <T> T proxy(Class<T> service, @Nullable LeaseId lease) {
    return service.cast(
        Proxy.newProxyInstance(
            service.getClassLoader(),
            new Class<?>[] {service},
            (proxy, method, arguments) ->
                method.getDeclaringClass() == Object.class
                    ? method.invoke(this, arguments)
                    : Call.result(
                        send(new Call(method, requireNonNullElse(arguments, new Object[0]), lease)),
                        method)));
  }

  private String send(Call call) {
    try {
      Member master =
          node.getCluster().getMembers().stream()
              .filter(member -> !member.isLiteMember())
              .findFirst()
              .orElseThrow(
                  () ->
                      new TenonException(
                          ErrorCode.UNAVAILABLE,
                          requireNonNullElse(Configs.discoveryProblem(node), absent)));
      return node.getExecutorService(Call.SERVICE)
          .submitToMember(call, master)
          .get(CALL_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TenonException(ErrorCode.UNAVAILABLE, "The call to the master was interrupted.", e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      throw MapEntries.unavailable(e);
    }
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
