package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "submit",
    description = "Run any job from a file: the body of POST /api/v1/jobs, as YAML or JSON.",
    footer = {
      "",
      "Example, with paths from the file's folder:",
      "  tenon submit job.yaml --server http://127.0.0.1:8080",
      "",
      "  type: join",
      "  spec: {leader: a.csv, follower: b.csv, key: [id], out: out}"
    })
final class SubmitCommand extends Subcommand {
  /** The fields that hold a path in the specs of Tenon's own job types. */
  private static final Map<String, List<String>> PATHS =
      Map.of(
          AggregateSpec.TYPE,
          List.of("input", "scratch"),
          JoinSpec.TYPE,
          List.of("leader", "follower", "out"),
          ExecSpec.TYPE,
          List.of("input", "argumentsFile"),
          TrainSpec.TYPE,
          List.of("input", "out", "init"),
          ScoreSpec.TYPE,
          List.of("input", "model", "out"));

  @Parameters(
      paramLabel = "FILE",
      description =
          "With type and spec, and optional key, labels, maxAttempts and timeLimitMillis.")
  private Path file = Path.of("");

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JsonNode given = YamlFile.read(file);
    if (given.path("spec") instanceof ObjectNode spec) {
      List<String> own = PATHS.getOrDefault(given.path("type").asText(), List.of());
      own.forEach(field -> resolve(spec, field));
      // The options of input may be nested.
      for (String field :
          own.isEmpty() ? List.<String>of() : List.of("excludeKeys", "followerExcludeKeys")) {
        spec.findParents(field).forEach(parent -> resolve((ObjectNode) parent, field));
      }
    }
    if (given instanceof ObjectNode all
        && given.path("type").asText().equals(BuildSpec.TYPE)
        && given.has("spec")) {
      all.set(
          "spec",
          new BuildSpec(Json.of(YamlFile.readAsTyped(file).get("spec")))
              .withPaths(path -> beside(file, path))
              .fields()
              .as(JsonNode.class));
    }
    JobRequest request = Checks.read(Json.of(given), JobRequest.class);
    if (job.servers.isEmpty()
        && request.type().equals(JoinSpec.TYPE)
        && JoinSpec.from(request.spec()).role() != null) {
      throw badInput("A join with another party needs --server here, or 'tenon join --role'.");
    }
    return job.run(this, request, 0, result -> Terminal.safe(result.toString()));
  }

  private void resolve(ObjectNode spec, String field) {
    if (spec.path(field).isTextual() && !spec.get(field).asText().matches("(source|peer|s3):.*|")) {
      spec.put(field, beside(file, spec.get(field).asText()));
    }
  }
}
