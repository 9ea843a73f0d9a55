package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.jobs.delete.DeleteJob;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description = "Remove what Tenon wrote in an output folder and, with --server, its index.",
    footer = {"", "Example:", "  tenon delete out --server http://127.0.0.1:8080"})
final class DeleteCommand extends Subcommand {
  @Parameters(
      paramLabel = "OUT",
      description = "The --out of a join, a build, a training or a scoring.")
  private String out = "";

  @Option(names = "--force", description = "End the jobs and feeds that use it.")
  private boolean force;

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Path.of(absolute(out));
    if (job.servers.isEmpty() && !Storage.anywhere().exists(folder)) {
      throw badInput("%s does not exist; check the path.", folder);
    }
    if (job.servers.isEmpty() && !force && DeleteJob.isUnfinished(Storage.anywhere(), folder)) {
      throw badInput(
          "%s is unfinished, so a job may be writing it; ask its cluster with --server, or pass"
              + " --force.",
          folder);
    }
    job.type = new DeleteJob();
    return job.run(
        this,
        JobRequest.of(DeleteSpec.TYPE, new DeleteSpec(folder.toString(), force)),
        0,
        DeleteCommand::text);
  }

  private static String text(Json json) {
    DeleteJob.Result result = json.as(DeleteJob.Result.class);
    return Terminal.safe(
        result.left().isEmpty()
            ? "Deleted " + result.deleted() + "."
            : "Deleted what Tenon wrote in "
                + result.deleted()
                + ". It still holds "
                + String.join(", ", result.left())
                + ".");
  }
}
