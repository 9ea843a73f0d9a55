package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Places;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.write.Conversion;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.Quantities;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.output.Recent;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Translates the public {@link BuildSpec} into the plan that the engine works with, and refuses its
 * mistakes.
 */
final class BuildFile {

  private static final List<String> TOP =
      List.of(
          "leader",
          "add",
          "out",
          "out-format",
          "compression",
          "block-rows",
          "negative-rate",
          "seed",
          "weight-column",
          "zone",
          "dates",
          "from",
          "to",
          "each",
          "refresh",
          "overwrite",
          "require",
          "skip-invalid",
          "exclude-keys",
          "keep-finished",
          "memory",
          "places");

  private static final Recent<Json, BuildPlan> PLANS =
      new Recent<>(spec -> new BuildFile(spec).plan());

  private final Places places;
  private final Fields top;
  private final String zone;

  private BuildFile(Json spec) {
    JsonNode all = new BuildSpec(spec).fields().as(JsonNode.class);
    places =
        all.has("places")
            ? Checks.read(
                Json.parse("{\"lines\": {}}", Json.class), Json.of(all.get("places")), Places.class)
            : new Places(null, Map.of());
    top = new Fields(places, "", all, TOP);
    zone =
        top.parsed(
            "zone", "UTC", name -> requireNonNull(InputSpec.USUAL.with("zone", name).zone()));
  }

  static BuildPlan read(Json spec) {
    return PLANS.of(spec);
  }

  private BuildPlan plan() {
    Fields leader = top.object("leader", TableReader.OPTIONS);
    String time = requireNonNullElse(leader.optional("time"), InputOptions.USUAL_TIME);
    TableReader tables = new TableReader(places, zone, top.flag("skip-invalid", false));
    StepReader reader = new StepReader(places, tables, top);
    List<Step> steps = reader.read(time);
    long from = top.parsed("from", Long.MIN_VALUE, text -> Times.micros(text, zone));
    long to = top.parsed("to", Long.MAX_VALUE, text -> Times.micros(text, zone) - 1);
    if (from > to) {
      throw top.refusal("to", "'to' must be later than 'from'; the end itself is left out.");
    }
    boolean daily = top.has("each");
    Format format = top.choice("out-format", Format.PARQUET, List.of(Format.values()));
    boolean columnar = Formats.of(format).isColumnar();
    if (daily && !(top.text("each").equals("1d") && columnar)) {
      throw top.refusal("each", "'each' takes 1d, and writes Parquet.");
    }
    if (!daily && top.flag("refresh", false)) {
      throw top.refusal(
          "refresh", "'refresh' redoes days, and needs 'each'; otherwise take 'overwrite'.");
    }
    if (top.flag("keep-finished", false)
        && (!daily || top.flag("refresh", false) || top.flag("overwrite", false))) {
      throw top.refusal(
          "keep-finished",
          "'keep-finished' freezes the days of 'each', so it needs that, and goes with neither"
              + " 'refresh' nor 'overwrite'.");
    }
    Compression compression =
        top.choice(
            "compression",
            columnar ? Compression.SNAPPY : Compression.NONE,
            List.of(Compression.values()));
    places.at(
        "compression",
        () -> {
          Conversion.refuseCompression(Formats.of(format), compression);
          return format;
        });
    boolean timed =
        daily
            || top.has("from")
            || top.has("to")
            || leader.has("time")
            || steps.stream().anyMatch(step -> step.table().time() != null);
    if (leader.has("select") && leader.list("select").isEmpty()) {
      throw leader.refusal("select", "The leader needs at least one column.");
    }
    return new BuildPlan(
        new BuildPlan.Recipe(
            reader.table(leader, timed ? time : null, leader.list("select")),
            steps,
            negatives(steps),
            requireNonNullElse(top.optional("weight-column"), "weight"),
            format,
            compression,
            (int) top.whole("block-rows", columnar ? 1_000_000 : 4096, 1, 1_000_000),
            zone,
            top.has("exclude-keys") ? TableReader.path(top, "exclude-keys") : null),
        new TimeSpan(from, to),
        Path.of(TableReader.path(top, "out")),
        daily,
        top.flag("keep-finished", false),
        top.flag("refresh", false),
        top.flag("overwrite", false),
        top.list("require"),
        top.parsed(
            "memory",
            0L,
            text -> {
              long bytes = Quantities.bytes(text);
              if (bytes < 1 << 20) {
                throw badInput("'memory' must be at least 1m.");
              }
              return bytes;
            }),
        places);
  }

  private JoinPlan.@Nullable Negatives negatives(List<Step> steps) {
    if (!top.has("negative-rate")) {
      for (String idle : List.of("seed", "weight-column")) {
        if (top.has(idle)) {
          throw top.refusal(idle, "'" + idle + "' needs 'negative-rate'.");
        }
      }
      return null;
    }
    Numeral rate = Numeral.of(top.text("negative-rate"));
    if (rate == null
        || !(rate.doubleValue() > 0 && rate.doubleValue() <= 1)
        || steps.stream().noneMatch(Step::isLabel)) {
      throw top.refusal(
          "negative-rate", "'negative-rate' lies above 0, up to 1, and needs a label.");
    }
    return new JoinPlan.Negatives(
        rate.doubleValue(), top.whole("seed", 0, Long.MIN_VALUE, Long.MAX_VALUE));
  }
}
