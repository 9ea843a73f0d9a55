package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.WorkerView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "workers",
    description = "List the workers, or enable, disable or drain one.",
    footer = {"", "Example:", "  tenon workers drain worker-1"})
final class WorkersCommand extends Subcommand {
  enum Action {
    ENABLE,
    DISABLE,
    DRAIN
  }

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "enable; disable (no new tasks); drain (no new tasks, then exit).")
  private @Nullable Action action;

  @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The worker.")
  private @Nullable String name;

  @Mixin private ServerOption server = new ServerOption();

  @Override
  public Integer call() {
    if (action == null) {
      List<WorkerView> workers = server.servers().list("workers", WorkerView.class);
      return print(Map.of("items", workers), () -> ClusterText.workers(workers));
    }
    if (name == null) {
      throw badInput("Name the worker to %s; 'tenon workers' lists them.", Terminal.word(action));
    }
    WorkerView worker =
        server
            .servers()
            .post(
                "workers/" + Servers.segment(name) + "/" + Terminal.word(action),
                null,
                WorkerView.class);
    return print(worker, () -> ClusterText.workers(List.of(worker)));
  }
}
