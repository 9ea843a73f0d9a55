package dev.tenon.tracker;

import static dev.tenon.api.TenonException.badInput;

import com.hazelcast.cp.IAtomicReference;
import dev.tenon.api.JobView;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Subscription;
import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.cluster.HazelcastTransport;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.remote.HttpTransport;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.LocalWorkers;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.shared.SharedState;
import dev.tenon.tracker.shared.Watches;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tenon for Java programs. One instance serves any number of threads.
 *
 * <pre>{@code
 * try (Tenon tenon = Tenon.connect("127.0.0.1:5701")) {
 *   tenon.state().counter("rows").add(1);
 * }
 * }</pre>
 *
 * <p>Calls wait up to a minute for a master or its store to come back.
 */
public final class Tenon implements AutoCloseable {
  private final Link link;
  private final Runnable stopWorker;
  private final Tracker tracker;
  private final Watches watches;
  private final State state;

  private Tenon(Link link, Runnable stopWorker) {
    this.link = link;
    this.stopWorker = stopWorker;
    tracker = RetryPolicy.USUAL.around(Tracker.class, link.tracker());
    watches = new Watches(link);
    state = new SharedState(link.cells(), watches);
  }

  /**
   * Connects through any of the masters: by the URL of its REST port, with the token in {@code
   * TENON_TOKEN}, or by the {@code HOST:PORT} of its cluster port, in the cluster named {@code
   * tenon}.
   */
  public static Tenon connect(String... masters) {
    return Stream.of(masters).anyMatch(master -> master.contains("://"))
        ? connect(List.of(masters), inEnvironment("TENON_TOKEN"))
        : connect("tenon", List.of(masters));
  }

  /**
   * Connects by the URLs of the masters' REST ports, with the admin token. Beyond loopback they
   * must be HTTPS.
   */
  public static Tenon connect(List<String> urls, @Nullable String token) {
    if (urls.isEmpty()) {
      throw badInput("Name at least one master's URL.");
    }
    return new Tenon(new RemoteLink(new HttpTransport(urls, token, false)).checked(), () -> {});
  }

  /**
   * Connects by the masters' cluster ports, with the secret in {@code TENON_CLUSTER_SECRET}, or
   * else in {@code TENON_TOKEN}.
   */
  public static Tenon connect(String cluster, List<String> masters) {
    String secret = inEnvironment("TENON_CLUSTER_SECRET");
    return connect(cluster, masters, secret == null ? inEnvironment("TENON_TOKEN") : secret);
  }

  /** Connects by the masters' cluster ports. The secret is null only for masters that have none. */
  public static Tenon connect(String cluster, List<String> masters, @Nullable String secret) {
    List<String> secrets = Stream.ofNullable(secret).toList();
    return new Tenon(
        HazelcastTransport.client(cluster, masters, new ClusterSecret(() -> secrets)), () -> {});
  }

  private static @Nullable String inEnvironment(String name) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? null : value;
  }

  /**
   * A tracker in memory, for tests: no port is opened and nothing is stored. Where {@code
   * tenon-worker-node} is on the class path, a worker runs these job types and the installed ones.
   */
  public static Tenon inProcess(JobType... types) {
    Optional<LocalWorkers> workers = ServiceLoader.load(LocalWorkers.class).findFirst();
    if (workers.isEmpty() && types.length > 0) {
      throw badInput(
          "Running job types in process needs dev.tenon:tenon-worker-node on the class path.");
    }
    Services services = Services.inProcess();
    return new Tenon(
        services, workers.map(found -> found.start(services, List.of(types))).orElse(() -> {}));
  }

  public Tracker tracker() {
    return tracker;
  }

  public Sources sources() {
    return RetryPolicy.USUAL.around(Sources.class, link.sources());
  }

  public Datasets datasets() {
    return RetryPolicy.USUAL.around(Datasets.class, link.datasets());
  }

  public Feeds feeds() {
    return RetryPolicy.USUAL.around(Feeds.class, link.feeds());
  }

  /**
   * Opens a reader of a feed that exists. Workers are asked with the token in {@code TENON_TOKEN}.
   */
  public FeedReader read(String feed, Feeds.Opening opening, FeedReader.Acknowledge acknowledge) {
    return new LeasingReader(feeds(), feed, opening, acknowledge);
  }

  public State state() {
    return state;
  }

  /**
   * A reference as Hazelcast's interface. Values are compared as JSON, and functions run in this
   * process.
   */
  public <T> IAtomicReference<T> atomicReference(String name, Class<T> type) {
    return new AtomicView<>(name, state.reference(name), type);
  }

  /** Hears of the job as it stands, of its progress each second, and of its end at once. */
  public Subscription watch(long job, Consumer<JobView> listener) {
    return watches.watch(link.tracker(), tracker.job(job).id(), listener);
  }

  /** Waits for the job to end, in whichever state. */
  public JobView await(long job, Duration limit) throws InterruptedException, TimeoutException {
    BlockingQueue<JobView> ended = new LinkedBlockingQueue<>();
    Subscription subscription =
        watch(
            job,
            view -> {
              if (view.ended()) {
                ended.add(view);
              }
            });
    try (subscription) {
      return Optional.ofNullable(ended.poll(limit.toMillis(), TimeUnit.MILLISECONDS))
          .orElseThrow(
              () -> new TimeoutException("Job " + job + " has not ended within " + limit + "."));
    }
  }

  @Override
  public void close() {
    watches.close();
    stopWorker.run();
    link.close();
  }
}
