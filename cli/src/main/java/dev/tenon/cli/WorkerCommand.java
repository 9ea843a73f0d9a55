package dev.tenon.cli;

import dev.tenon.records.storage.Storage;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.cluster.RemoteLink;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "worker", description = "Run a worker, which pulls tasks from the masters.")
final class WorkerCommand implements Callable<Integer> {
  @Option(
      names = "--join",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "The masters' cluster addresses (default: 127.0.0.1:5701).")
  private List<String> join = List.of(Network.LOOPBACK + ":" + Network.MASTER_PORT);

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "Tasks at once (default: one per core).")
  private int slots = WorkerSettings.defaultSlots();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The worker's name (default: worker and its process id).")
  private String name = "worker-" + ProcessHandle.current().pid();

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "A folder that jobs may touch; repeatable (default: the working folder).")
  private List<Path> roots = List.of(Path.of(""));

  @Override
  public Integer call() throws InterruptedException {
    Logging.serve();
    try (Resources resources = new Resources()) {
      resources.closeOnExit();
      WorkerSettings settings =
          new WorkerSettings(
              WorkerInfo.newSession(name),
              slots,
              List.of(),
              roots.stream().map(Storage::real).toList(),
              WorkerSettings.defaultMemory());
      resources
          .add(
              Worker.start(
                  resources.add(RemoteLink.worker(Network.loopback(0, join), settings.session())),
                  settings,
                  Worker.installedTypes()))
          .awaitDrained();
    }
    return 0;
  }
}
