package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.steps.Places;
import dev.tenon.jobs.trainset.BuildJob;
import dev.tenon.jobs.trainset.DryRun;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "build",
    description =
        "Make a training set from many tables: what was known at each row's time, and what happened"
            + " next.",
    footer = {
      "",
      "Options win over the file's. Example, with paths from the file's folder:",
      "  tenon build ads.yaml",
      "",
      "  leader: {input: impressions, time: ts}",
      "  add:",
      "    - label: {input: clicks.csv, key: imp_id, window: 1h}",
      "    - latest: {input: users.csv, key: user_id}",
      "    - lookup: {input: items.csv, key: item_id}",
      "    - history:",
      "        input: purchases.csv",
      "        key: user_id",
      "        columns: {spent_7d: {sum: cents, window: 7d}}",
      "  out: out"
    })
final class BuildCommand extends Subcommand {
  /** The exit status where --to asks for a day that cannot be written yet. */
  private static final int DAYS_OPEN = 3;

  /** Each field is the file's. */
  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
  static final class Fields {
    @Option(names = "--out", paramLabel = "DIR", description = "Where the rows and report.json go.")
    @Nullable String out;

    @Option(
        names = "--from",
        paramLabel = "TIME",
        description = "Keep the leader rows from this time on, in --zone.")
    @Nullable String from;

    @Option(
        names = "--to",
        paramLabel = "TIME",
        description = "Keep the leader rows before this time.")
    @Nullable String to;

    @Option(
        names = "--zone",
        paramLabel = "ZONE",
        description = "Of days, bounds, and times that name none (default: UTC).")
    @Nullable String zone;

    @Option(
        names = "--each",
        paramLabel = "1d",
        description =
            "Write each missing or changed day into OUT/dt=DATE, once its labels are complete.")
    @Nullable String each;

    @Option(
        names = "--refresh",
        description =
            "With --each: also redo days for other options, lookup tables and new columns.")
    @Nullable Boolean refresh;

    @Option(
        names = "--keep-finished",
        description = "With --each: redo no day, even if its input has changed.")
    @Nullable Boolean keepFinished;

    @Option(names = "--overwrite", description = "Replace what an earlier build wrote.")
    @Nullable Boolean overwrite;

    @Option(
        names = "--out-format",
        paramLabel = "FORMAT",
        description = "parquet (default), jsonl, csv or tfrecord.")
    @Nullable String outFormat;

    @Option(names = "--skip-invalid", description = "Count rows that cannot be used, and go on.")
    @Nullable Boolean skipInvalid;

    @Option(
        names = "--memory",
        paramLabel = "SIZE",
        description = "Memory in each process, beyond which rows spill (default: half the heap).")
    @Nullable String memory;
  }

  @Parameters(paramLabel = "FILE", description = "YAML with leader, add and out.")
  private Path file = Path.of("");

  @Mixin private Fields fields = new Fields();

  @Option(
      names = "--require",
      paramLabel = "SQL",
      description =
          "Fail unless the report meets this, as in 'steps.users.share > 0.9'; repeatable, and"
              + " beside the file's.")
  private List<String> require = List.of();

  @Option(
      names = "--dry-run",
      description = "Print the output's columns and what would be read, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--print-spec",
      description = "Print the build as the JSON that REST takes, and run nothing.")
  private boolean printSpec;

  @Mixin private JobOptions job = new JobOptions();

  /** The job checks them too, but a spec with a very long one is refused before any job sees it. */
  private static void refuseLongConditions(JsonNode node, String path, Places places) {
    if (node.path("where").isTextual()) {
      places.at(path, () -> InputSpec.USUAL.with("where", node.get("where").asText()));
    }
    String parent = path.isEmpty() ? "" : path + "/";
    node.properties()
        .forEach(field -> refuseLongConditions(field.getValue(), parent + field.getKey(), places));
    for (int at = 0; node.isArray() && at < node.size(); at++) {
      refuseLongConditions(node.get(at), parent + at, places);
    }
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!(YamlFile.readAsTyped(file) instanceof ObjectNode given)) {
      throw badInput("%s is empty; 'tenon build --help' shows an example.", file);
    }
    ObjectNode all =
        (ObjectNode)
            new BuildSpec(Json.of(given))
                .withPaths(path -> beside(file, path))
                .fields()
                .as(JsonNode.class);
    Map<String, Integer> lines = YamlFile.lines(file);
    fields.out = fields.out == null ? null : absolute(fields.out);
    Json.of(fields)
        .as(JsonNode.class)
        .properties()
        .forEach(
            option -> {
              String name = Places.plain(option.getKey());
              all.properties().removeIf(field -> Places.plain(field.getKey()).equals(name));
              lines.remove(name);
              all.set(name, option.getValue());
            });
    if (!require.isEmpty()) {
      JsonNode own = all.path("require");
      ArrayNode conditions = own instanceof ArrayNode list ? list : all.putArray("require");
      Stream.concat(
              Stream.of(own).filter(JsonNode::isTextual).map(JsonNode::asText), require.stream())
          .forEach(conditions::add);
    }
    Places places = new Places(file.toString(), lines);
    refuseLongConditions(all, "", places);
    BuildSpec spec = new BuildSpec(Json.of(all)).with("places", places);
    if (printSpec) {
      return print(spec.fields(), spec.fields()::toString);
    }
    if (dryRun) {
      DryRun found = DryRun.of(Storage.anywhere(), spec);
      return print(found, () -> BuildText.of(found));
    }
    job.type = new BuildJob();
    return job.runThen(
        this,
        spec.request(),
        0,
        result -> {
          BuildReport report = result.as(BuildReport.class);
          int status = print(result, () -> BuildText.of(report, all.path("out").asText()));
          return all.hasNonNull("to")
                  && report.days().stream()
                      .anyMatch(day -> day.outcome() == BuildReport.Outcome.OPEN)
              ? DAYS_OPEN
              : status;
        });
  }
}
