package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.JobView;
import dev.tenon.api.TaskView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "jobs",
    description = "List the latest jobs, or show one with its tasks.",
    footer = {"", "Example:", "  tenon jobs --state failed"})
final class JobsCommand extends Subcommand {
  @Parameters(paramLabel = "JOB", arity = "0..1", description = "A job's number.")
  private @Nullable Long id;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many jobs, or tasks, to list (default: 50).")
  private int limit = 50;

  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "List only running, succeeded, failed or cancelled jobs.")
  private JobView.@Nullable State state;

  @Option(names = "--wait", description = "First wait for the job to end, and exit as it did.")
  private boolean wait;

  @Mixin private ServerOption server = new ServerOption();

  @Override
  public Integer call() throws InterruptedException {
    Servers servers = server.servers();
    if (id == null) {
      if (wait) {
        throw badInput("--wait needs a job's number.");
      }
      List<JobView> jobs =
          servers.list(
              "jobs?limit=" + limit + (state == null ? "" : "&state=" + state), JobView.class);
      return print(Map.of("items", jobs), () -> ClusterText.jobs(jobs));
    }
    if (wait) {
      new JobWatch(err()).onCluster(servers, id, 0);
    }
    JobView job = servers.get("jobs/" + id, JobView.class);
    return print(
        job,
        () ->
            ClusterText.job(
                job, servers.list("jobs/" + id + "/tasks?limit=" + limit, TaskView.class)));
  }
}
