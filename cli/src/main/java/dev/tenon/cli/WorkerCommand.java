package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Endpoint;
import dev.tenon.api.spi.JobType;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.cluster.HazelcastTransport;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.remote.HttpTransport;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.tracker.service.Link;
import dev.tenon.worker.BlockAccess;
import dev.tenon.worker.BlockServer;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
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

  @Option(
      names = "--insecure",
      description =
          "Beyond loopback, allow a cluster port with no secret, or a --server in plain HTTP.")
  private boolean insecure;

  @Mixin private HttpOptions http = new HttpOptions();

  @Mixin private NetworkOptions options = new NetworkOptions();

  Network network(ClusterSecret secret) {
    return options.network(
        0, List.of(Network.LOOPBACK + ":" + Network.MASTER_PORT), secret, insecure);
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
      Supplier<TokenOptions.Credentials> credentials =
          http.tokens.credentials(options.config, false);
      // Either shows that the masters are guarded, so that the port may listen beyond loopback.
      List<String> held =
          Stream.concat(
                  credentials.get().secrets().stream(), Stream.ofNullable(http.tokens.ofWorker()))
              .toList();
      Endpoint endpoint = http.endpoint(0, settings.roots(), held);
      Link link =
          resources.add(link(new ClusterSecret(() -> credentials.get().secrets()), settings));
      BlockServer blocks =
          resources.add(
              new BlockServer(
                  endpoint,
                  new BlockAccess(endpoint, link.dispatch(), () -> credentials.get().keyring())));
      Worker worker =
          resources.add(Worker.start(link, settings, types, requireNonNullElse(url, blocks.url())));
      resources.add(() -> worker.drain(Duration.ofMillis(grace)));
      worker.awaitDrained();
    }
    return 0;
  }

  private Link link(ClusterSecret secret, WorkerSettings settings) {
    if (servers.isEmpty()) {
      return HazelcastTransport.worker(network(secret), settings.session());
    }
    if (options.namesCluster()) {
      throw badInput("--server goes without --join and --discovery; leave those out.");
    }
    return new RemoteLink(new HttpTransport(servers, http.tokens.ofWorker(), insecure));
  }
}
