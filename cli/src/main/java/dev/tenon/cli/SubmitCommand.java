package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Places;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.trainset.BuildSpec;
import java.io.IOException;
import java.nio.file.Path;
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

  @Parameters(
      paramLabel = "FILE",
      description =
          "With type and spec, and optional key, labels, maxAttempts and timeLimitMillis.")
  private Path file = Path.of("");

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JobRequest request = request();
    if (job.servers.isEmpty()
        && request.type().equals(JoinSpec.TYPE)
        && JoinSpec.from(request.spec()).role() != null) {
      throw badInput("A join with another party needs --server here, or 'tenon join --role'.");
    }
    return job.run(this, request, 0, result -> Terminal.safe(result.toString()));
  }

  private JobRequest request() {
    YamlFile yaml = YamlFile.readAsTyped(file);
    String type = yaml.tree().path("type").asText();
    JobRequest given;
    try {
      given = Checks.read(Json.of(YamlFile.read(file).tree()), JobRequest.class);
    } catch (TenonException e) {
      throw yaml.places().locate(e);
    }
    if (Specs.options(type).isEmpty()) {
      return given;
    }
    Json spec = Specs.withPaths(type, Json.of(yaml.tree().get("spec")), path -> beside(file, path));
    Places places = yaml.places().under("spec");
    if (type.equals(BuildSpec.TYPE)) {
      // A build keeps its places, for the mistakes that only its job can find.
      return given.withSpec(
          Specs.checked(type, Json.of(Map.of(BuildSpec.PLACES, places)).with(spec)));
    }
    try {
      return given.withSpec(Specs.checked(type, spec));
    } catch (TenonException e) {
      throw places.locate(e);
    }
  }
}
