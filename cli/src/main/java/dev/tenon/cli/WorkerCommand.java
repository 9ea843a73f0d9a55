package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.tenon.api.Failure;
import dev.tenon.api.Tokens;
import dev.tenon.api.spi.JobType;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import dev.tenon.tracker.cluster.HazelcastTransport;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.remote.HttpTransport;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.worker.BlockServer;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "worker",
    description = "Run a worker, which pulls tasks from the masters.",
    footer = {
      "",
      "Jars named in TENON_CLASSPATH add job types.",
      "",
      "Example:",
      "  tenon worker --join 127.0.0.1:5701 --slots 4",
      "  TENON_WORKER_TOKEN=... tenon worker --server https://master:8080"
    })
final class WorkerCommand implements Callable<Integer> {
  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "Tasks at once (default: one per core).")
  private int slots = WorkerSettings.defaultSlots();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Give a lasting one for 'disable' to outlast a restart (default: a random one).")
  private String name = "worker-" + UUID.randomUUID().toString().substring(0, 6);

  @Option(
      names = "--label",
      split = ",",
      paramLabel = "LABEL",
      description = "What jobs can ask for; repeatable.")
  private List<String> labels = List.of();

  @Option(
      names = "--command",
      paramLabel = "NAME=PROGRAM",
      description =
          "What 'tenon exec NAME' may run here, such as 'check=gzip -t {}'; repeatable (default:"
              + " nothing).")
  private List<String> commands = List.of();

  @Option(
      names = "--devices",
      split = ",",
      paramLabel = "ID",
      description = "What it lends to commands, each to one at a time, in CUDA_VISIBLE_DEVICES.")
  private List<String> devices = List.of();

  @Option(
      names = "--memory",
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "What its tasks may use together (default: half the heap).")
  private long memory = WorkerSettings.defaultMemory();

  @Option(
      names = "--grace",
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "How long tasks get after SIGTERM, before they are handed back (default: 20s).")
  private long grace = 20_000;

  @Option(
      names = "--http-url",
      paramLabel = "URL",
      description =
          "Where readers reach this worker's blocks, if not at --http-host and --http-port.")
  private @Nullable String url;

  @Option(
      names = "--server",
      split = ",",
      paramLabel = "URL",
      description = "Work for these masters' REST ports, with --worker-token, and join no cluster.")
  private List<String> servers = List.of();

  @Option(names = "--insecure", description = "Allow --server to be plain HTTP beyond loopback.")
  private boolean insecure;

  @Mixin private HttpOptions http = new HttpOptions();

  @Mixin private NetworkOptions options = new NetworkOptions();

  Network network() {
    return options.network(0, List.of(Network.LOOPBACK + ":" + Network.MASTER_PORT));
  }

  @Override
  public Integer call() throws InterruptedException {
    Logging.serve(options.logFormat);
    ExecJob exec = new ExecJob(Program.named(commands), devices);
    List<JobType> types = new ArrayList<>(Worker.installedTypes());
    types.add(exec);
    WorkerSettings settings =
        new WorkerSettings(WorkerInfo.newSession(name), slots, labels, options.roots(), memory)
            .withLabels(exec.labels())
            .withLabels(List.of(WorkerSettings.labelOf(name)));
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      HttpTransport masters =
          servers.isEmpty() ? null : new HttpTransport(servers, http.tokens.ofWorker(), insecure);
      if (masters != null && options.namesCluster()) {
        throw badInput("--server goes without --join and --discovery; leave those out.");
      }
      BlockServer blocks = resources.add(blockServer(settings.roots(), masters));
      Worker worker =
          resources.add(
              Worker.start(
                  resources.add(
                      masters == null
                          ? HazelcastTransport.worker(network(), settings.session())
                          : new RemoteLink(masters)),
                  settings,
                  types,
                  requireNonNullElse(url, blocks.url())));
      resources.add(() -> worker.drain(Duration.ofMillis(grace)));
      worker.awaitDrained();
    }
    return 0;
  }

  /**
   * A worker that has only its own token asks the masters about each reader's, so that it need not
   * hold the admin's.
   */
  private BlockServer blockServer(List<Path> roots, @Nullable HttpTransport masters) {
    Supplier<Keyring> keyring = http.tokens.keyring(options.config, false);
    String own = http.tokens.ofWorker();
    if (masters == null || own == null || !keyring.get().admin().isEmpty()) {
      return new BlockServer(
          http.endpoint(0, roots, keyring.get().admin()), header -> keyring.get().roleOf(header));
    }
    LoadingCache<String, Tokens.Role> roles =
        CacheBuilder.newBuilder()
            .maximumSize(100)
            .expireAfterWrite(Duration.ofSeconds(10))
            .build(CacheLoader.from(masters::roleOf));
    return new BlockServer(
        http.endpoint(0, roots, List.of(own)),
        header -> {
          try {
            return roles.getUnchecked(requireNonNullElse(header.apply("Authorization"), "none"));
          } catch (UncheckedExecutionException e) {
            throw Failure.of(requireNonNullElse(e.getCause(), e)).toException();
          }
        });
  }
}
