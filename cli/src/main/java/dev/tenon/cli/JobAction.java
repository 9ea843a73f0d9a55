package dev.tenon.cli;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.JobView;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that does one thing to one job. Its name is the route's. */
abstract class JobAction extends Subcommand {
  @Parameters(paramLabel = "JOB", description = "The job's number.")
  private long id;

  @Mixin private ServerOption server = new ServerOption();

  @Override
  public final Integer call() {
    JobView job =
        server
            .servers()
            .post("jobs/" + id + "/" + requireNonNull(command).name(), null, JobView.class);
    return print(job, () -> ClusterText.jobs(List.of(job)));
  }

  @Command(
      name = "cancel",
      description = "End a job, and stop its tasks.",
      footer = {"", "Example:", "  tenon cancel 7"})
  static final class Cancel extends JobAction {}

  @Command(
      name = "finish",
      description = "End a training after this round, and keep its best model.",
      footer = {"", "Example:", "  tenon finish 7"})
  static final class Finish extends JobAction {}

  @Command(
      name = "retry",
      description = "Take up a failed or cancelled job where it stopped.",
      footer = {"", "Example:", "  tenon retry 7"})
  static final class Retry extends JobAction {}
}
