package dev.tenon.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.jobs.train.ScoreJob;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "score",
    description = "Apply a model, and write each row's key and probability as CSV.",
    footer = {"", "Example:", "  tenon score --input new/merged --model model --out scores"})
final class ScoreCommand extends Subcommand {
  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "Blocks, or any other files.")
  private String input = "";

  @Option(
      names = "--model",
      required = true,
      paramLabel = "PATH",
      description = "A training's --out, or a model.json.")
  private String model = "";

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "Where the scores go.")
  private String out = "";

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The columns to keep (default: the model's key).")
  private List<String> key = List.of();

  @Option(
      names = "--overwrite",
      description = "Replace the scores in --out, once every row is scored.")
  private boolean overwrite;

  @Mixin private ReadOptions.Filtered reading = new ReadOptions.Filtered();

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    job.type = new ScoreJob();
    return job.run(
        this,
        JobRequest.of(
            ScoreSpec.TYPE,
            new ScoreSpec(
                input(input, job), absolute(model), absolute(out), key, overwrite, reading.spec())),
        0,
        result ->
            "Scored "
                + Terminal.count(result.as(JsonNode.class).path("rows").asLong(), "row")
                + " into "
                + out
                + "."
                + result
                    .as(JsonNode.class)
                    .path("warnings")
                    .valueStream()
                    .map(warning -> "\nWarning: " + Terminal.safe(warning.asText()))
                    .collect(Collectors.joining()));
  }
}
