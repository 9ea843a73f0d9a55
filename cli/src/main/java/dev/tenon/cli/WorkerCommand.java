package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.spi.JobType;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.cluster.RemoteLink;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.worker.BlockServer;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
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
      "  tenon worker --join 127.0.0.1:5701 --slots 4"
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

  @Mixin private HttpOptions http = new HttpOptions();

  @Mixin private NetworkOptions options = new NetworkOptions();

  Network network() {
    return options.network(0, List.of(Network.LOOPBACK + ":" + Network.MASTER_PORT));
  }

  @Override
  public Integer call() throws InterruptedException {
    Logging.serve();
    ExecJob exec = new ExecJob(Program.named(commands), devices);
    List<JobType> types = new ArrayList<>(Worker.installedTypes());
    types.add(exec);
    WorkerSettings settings =
        new WorkerSettings(WorkerInfo.newSession(name), slots, labels, options.roots(), memory)
            .withLabels(exec.labels())
            .withLabels(List.of(WorkerSettings.labelOf(name)));
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      BlockServer blocks = resources.add(new BlockServer(http.endpoint(0, settings.roots())));
      Worker worker =
          resources.add(
              Worker.start(
                  resources.add(RemoteLink.worker(network(), settings.session())),
                  settings,
                  types,
                  requireNonNullElse(url, blocks.url())));
      resources.add(() -> worker.drain(Duration.ofMillis(grace)));
      worker.awaitDrained();
    }
    return 0;
  }
}
