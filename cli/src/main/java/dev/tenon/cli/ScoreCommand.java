package dev.tenon.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.jobs.train.ScoreJob;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "score",
    description = "Apply a model, and write each row's key and probability as CSV.",
    footer = {"", "Example:", "  tenon score --input new/merged --model model --out scores"})
final class ScoreCommand extends Subcommand {
  @Mixin private SpecFlags flags = new SpecFlags(ScoreSpec.class);

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    job.type = new ScoreJob();
    return job.run(
        this,
        JobRequest.of(
            ScoreSpec.TYPE,
            Specs.checked(ScoreSpec.TYPE, Json.of(flags.given(path -> input(path, job))))),
        0,
        result ->
            "Scored "
                + Terminal.count(result.as(JsonNode.class).path("rows").asLong(), "row")
                + " into "
                + flags.typed("out")
                + "."
                + result
                    .as(JsonNode.class)
                    .path("warnings")
                    .valueStream()
                    .map(warning -> "\nWarning: " + Terminal.safe(warning.asText()))
                    .collect(Collectors.joining()));
  }
}
