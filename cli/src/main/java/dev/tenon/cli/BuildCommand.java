package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.spec.Names;
import dev.tenon.api.spec.Options;
import dev.tenon.api.spec.Places;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.jobs.trainset.BuildJob;
import dev.tenon.jobs.trainset.DryRun;
import dev.tenon.rest.SpecSchema;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
      "Options win over the file's, but --require adds to them. Example, with paths from the file's"
          + " folder:",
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

  @Parameters(paramLabel = "FILE", arity = "0..1", description = "YAML with leader, add and out.")
  private @Nullable Path file;

  @Mixin
  private SpecFlags flags = new SpecFlags(BuildSpec.class, option -> option.inner().isEmpty());

  @Option(
      names = "--schema",
      description =
          "Print the JSON Schema of the file, by which an editor completes and checks it.")
  private boolean schema;

  @Option(
      names = "--dry-run",
      description = "Print the output's columns and what would be read, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--print-spec",
      description = "Print the build as the JSON that REST takes, and run nothing.")
  private boolean printSpec;

  @Mixin private JobOptions job = new JobOptions();

  /** The file's fields with the flags laid over them, and with its paths made absolute. */
  private Json merged(Path file) {
    YamlFile yaml = YamlFile.readAsTyped(file);
    if (!yaml.tree().isObject()) {
      throw badInput("%s is empty; 'tenon build --help' shows an example.", file);
    }
    ObjectNode all = (ObjectNode) yaml.tree();
    Options.of(BuildSpec.class).replacePaths(all, path -> beside(file, path));
    Map<String, Integer> lines = new HashMap<>(yaml.places().lines());
    flags
        .given(path -> input(path, job))
        .forEachEntry(
            (name, value) -> {
              if (name.equals("require") && all.hasNonNull(name)) {
                JsonNode own = all.get(name);
                all.putArray(name)
                    .addAll(own.isArray() ? own.valueStream().toList() : List.of(own))
                    .addAll((ArrayNode) value);
              } else {
                all.properties().removeIf(field -> Names.plain(field.getKey()).equals(name));
                lines.put(name, Places.ELSEWHERE);
                all.set(name, value);
              }
            });
    return Json.of(all.putPOJO(BuildSpec.PLACES, new Places(file.toString(), lines)));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (schema) {
      ObjectNode whole = SpecSchema.ofBuildFile();
      return print(whole, whole::toPrettyString);
    }
    if (file == null) {
      throw badInput("A build needs its FILE; 'tenon build --help' shows an example.");
    }
    Json given = merged(file);
    if (printSpec) {
      return print(given, given::toString);
    }
    BuildSpec spec = BuildSpec.from(given);
    if (dryRun) {
      DryRun found = DryRun.of(Storage.anywhere(), spec);
      return print(found, () -> BuildText.of(found));
    }
    job.type = new BuildJob();
    return job.runThen(
        this,
        JobRequest.of(BuildSpec.TYPE, spec.json()),
        0,
        result -> {
          BuildReport report = result.as(BuildReport.class);
          int status = print(result, () -> BuildText.of(report, spec.out()));
          return spec.days().to() != null
                  && report.days().stream()
                      .anyMatch(day -> day.outcome() == BuildReport.Outcome.OPEN)
              ? DAYS_OPEN
              : status;
        });
  }
}
