package dev.tenon.cli;

import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.WorkerView;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = "Show a cluster: its masters, its workers and its latest jobs.",
    footer = {"", "Example:", "  tenon status --server http://127.0.0.1:8080"})
final class StatusCommand extends Subcommand {
  @Mixin private ServerOption server = new ServerOption();

  @Override
  public Integer call() {
    Servers servers = server.servers();
    ClusterView cluster = servers.get("cluster", ClusterView.class);
    boolean ready = cluster.notReady() == null;
    List<WorkerView> workers = ready ? servers.list("workers", WorkerView.class) : List.of();
    List<JobView> jobs = ready ? servers.list("jobs?limit=10", JobView.class) : List.of();
    print(
        Map.of("cluster", cluster, "workers", workers, "jobs", jobs),
        () ->
            ClusterText.cluster(cluster)
                + (ready
                    ? "\n\n" + ClusterText.workers(workers) + "\n\n" + ClusterText.jobs(jobs)
                    : ""));
    return ready ? 0 : ErrorCode.UNAVAILABLE.exitStatus();
  }
}
