package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.build.BuildSpec;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.Places;
import dev.tenon.join.build.Step;
import dev.tenon.join.keys.KeySteps;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.write.Conversion;
import dev.tenon.records.block.Output;
import dev.tenon.records.input.Formats;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.Numeral;
import dev.tenon.records.rows.Quantities;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Types;
import dev.tenon.records.sql.SqlCondition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates the public {@link BuildSpec} into the plan that the engine works with, and refuses its
 * mistakes.
 */
final class BuildFile {
  private static final int MAX_STEPS = 100;
  private static final long LABEL_WINDOW = Duration.ofDays(7).toMillis() * 1000;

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
          "from",
          "to",
          "each",
          "refresh",
          "overwrite",
          "require",
          "skip-invalid",
          "memory",
          "places");
  private static final List<String> INPUT =
      List.of(
          "input",
          "time",
          "where",
          "select",
          "drop",
          "exclude-keys",
          "format",
          "encoding",
          "time-format",
          "zone",
          "header",
          "separator",
          "quote",
          "escape",
          "null",
          "type",
          "folder-columns",
          "skip-invalid");
  private static final List<String> STEP =
      List.of("name", "key", "leader-key", "key-as", "leader-key-as", "prefix");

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
    return new BuildFile(spec).plan();
  }

  private BuildPlan plan() {
    Fields leader = top.object("leader", INPUT);
    String time = requireNonNullElse(leader.optional("time"), InputOptions.USUAL_TIME);
    List<Step> steps = steps(time);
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
            table(leader, timed ? time : null, leader.list("select")),
            steps,
            negatives(steps),
            requireNonNullElse(top.optional("weight-column"), "weight"),
            format,
            compression,
            (int) top.whole("block-rows", columnar ? 1_000_000 : 4096, 1, 1_000_000),
            zone),
        new TimeSpan(from, to),
        Path.of(path(top, "out")),
        daily,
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

  private static String path(Fields fields, String name) {
    if (!Limits.isPath(fields.text(name))) {
      throw fields.refusal(name, "'" + name + "' needs a path.");
    }
    return fields.text(name);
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

  private List<Step> steps(String leaderTime) {
    JsonNode add = top.needed("add");
    if (!add.isArray() || add.isEmpty() || add.size() > MAX_STEPS) {
      throw top.refusal(
          "add", "'add' takes a list of 1 to " + MAX_STEPS + " steps, each after a dash.");
    }
    List<Step> steps = new ArrayList<>();
    for (JsonNode entry : add) {
      Fields holder =
          new Fields(
              places,
              "add/" + steps.size(),
              entry,
              Stream.of(Step.Kind.values()).map(Step.Kind::word).toList());
      if (holder.names().size() != 1) {
        throw places.refusal(
            holder.path,
            "Each step is one of lookup, latest, history and label, after a dash of its own.");
      }
      Step.Kind kind = Step.Kind.valueOf(holder.names().get(0).toUpperCase(Locale.ROOT));
      steps.add(
          step(
              kind,
              holder.object(kind.word(), known(kind)),
              leaderTime,
              steps.stream().map(Step::name).toList()));
    }
    return steps;
  }

  private static List<String> known(Step.Kind kind) {
    List<String> known = new ArrayList<>(INPUT);
    known.addAll(STEP);
    known.addAll(
        switch (kind) {
          case LOOKUP -> List.of("duplicates");
          case LATEST -> List.of("max-age", "strict", "delay");
          case HISTORY -> List.of("columns", "delay");
          case LABEL -> List.of("window", "mark", "count", "observed");
        });
    known.removeAll(
        kind == Step.Kind.LOOKUP
            ? List.of("time")
            : kind == Step.Kind.HISTORY ? List.of("select", "drop") : List.<String>of());
    return known;
  }

  private Step step(Step.Kind kind, Fields fields, String leaderTime, List<String> taken) {
    fields.needed("key");
    List<String> key = fields.list("key");
    List<String> leaderKey = fields.has("leader-key") ? fields.list("leader-key") : key;
    if (key.isEmpty() || key.size() != leaderKey.size()) {
      throw fields.refusal(
          key.isEmpty() ? "key" : "leader-key",
          "'key' and 'leader-key' need the same number of columns, and at least one.");
    }
    List<Step.Measure> measures = kind == Step.Kind.HISTORY ? measures(fields) : List.of();
    List<String> select =
        kind == Step.Kind.HISTORY
            ? measures.stream()
                .flatMap(measure -> Stream.ofNullable(measure.source()))
                .distinct()
                .toList()
            : fields.list("select");
    boolean addsNone = select.isEmpty() && (kind == Step.Kind.HISTORY || fields.has("select"));
    long delay = fields.span("delay", 0);
    long span =
        switch (kind) {
          case LOOKUP, LATEST -> fields.span("max-age", Step.ANY_AGE);
          case HISTORY -> measures.stream().mapToLong(Step.Measure::window).max().orElseThrow();
          case LABEL -> fields.span("window", LABEL_WINDOW);
        };
    if (kind == Step.Kind.LATEST && span < delay) {
      throw fields.refusal(
          "max-age",
          "'max-age' counts from the leader row's time, so it must be at least 'delay'.");
    }
    return new Step(
        kind,
        name(fields, taken),
        table(
            fields,
            kind == Step.Kind.LOOKUP
                ? null
                : requireNonNullElse(fields.optional("time"), leaderTime),
            addsNone ? key.subList(0, 1) : select),
        key,
        leaderKey,
        keyAs(fields, "key-as", key),
        keyAs(fields, "leader-key-as", leaderKey),
        requireNonNullElse(fields.optional("prefix"), ""),
        addsNone,
        fields.choice(
            "duplicates",
            Rule.Duplicates.ERROR,
            List.of(Rule.Duplicates.FIRST, Rule.Duplicates.LAST, Rule.Duplicates.ERROR)),
        delay,
        span,
        fields.flag("strict", false),
        fields.parsed("observed", TimeSpan.ALL, text -> TimeSpan.observed(text, zone)),
        kind == Step.Kind.LABEL ? requireNonNullElse(fields.optional("mark"), Composer.JOINED) : "",
        fields.optional("count"),
        measures);
  }

  private List<String> keyAs(Fields fields, String name, List<String> columns) {
    String given = fields.has(name) ? name : "key-as";
    List<String> steps =
        fields.list(given).stream()
            .flatMap(step -> Stream.of(step.split(",", -1)))
            .map(String::strip)
            .toList();
    return places.at(fields.pathOf(given), () -> KeySteps.checked(steps, columns, name));
  }

  /** By default the input's name up to its first dot, with a number where that is taken. */
  private static String name(Fields fields, List<String> taken) {
    if (fields.has("name")) {
      if (taken.contains(fields.text("name")) || !fields.text("name").matches("\\w{1,100}")) {
        throw fields.refusal("name", "A step's name has letters, digits and _, and is its own.");
      }
      return fields.text("name");
    }
    String stem =
        Stream.of(fields.text("input").split("/", -1))
            .filter(part -> part.matches("\\w[^*?\\[{=]*") && !Output.SIDES.contains(part))
            .reduce(
                "step",
                (before, part) -> part.replaceFirst("(?s)\\..*", "").replaceAll("\\W", "_"));
    return Stream.iterate(1, number -> number + 1)
        .map(number -> number == 1 ? stem : stem + "_" + number)
        .filter(name -> !taken.contains(name))
        .findFirst()
        .orElseThrow();
  }

  private List<Step.Measure> measures(Fields step) {
    JsonNode columns = step.needed("columns");
    if (!columns.isObject() || columns.isEmpty()) {
      throw step.refusal(
          "columns", "'columns' takes lines such as bought_7d: {count: '*', window: 7d}.");
    }
    List<String> statistics =
        Stream.of(Step.Statistic.values()).map(one -> one.name().toLowerCase(Locale.ROOT)).toList();
    List<Step.Measure> measures = new ArrayList<>();
    for (Map.Entry<String, JsonNode> column : columns.properties()) {
      Fields fields =
          new Fields(
              places,
              step.pathOf("columns/" + column.getKey()),
              column.getValue(),
              Stream.concat(statistics.stream(), Stream.of("window")).toList());
      List<String> asked = statistics.stream().filter(fields::has).toList();
      if (asked.size() != 1
          || !fields.has("window")
          || (fields.text(asked.get(0)).equals("*") && !fields.has("count"))) {
        throw places.refusal(
            fields.path,
            "'"
                + column.getKey()
                + "' needs a window, and one of "
                + String.join(", ", statistics)
                + " with a column; count also takes '*'.");
      }
      String source = fields.text(asked.get(0));
      measures.add(
          new Step.Measure(
              column.getKey(),
              Step.Statistic.valueOf(asked.get(0).toUpperCase(Locale.ROOT)),
              source.equals("*") ? null : source,
              fields.span("window", 0)));
    }
    return measures;
  }

  private Step.Table table(Fields fields, @Nullable String time, List<String> select) {
    Map<String, String> types = new HashMap<>();
    if (fields.has("type") && !fields.node("type").isObject()) {
      throw fields.refusal("type", "'type' takes columns with their types, as in {price: double}.");
    }
    fields
        .node("type")
        .properties()
        .forEach(type -> types.put(type.getKey(), type.getValue().asText()));
    Format format =
        fields.has("format") ? fields.choice("format", Format.CSV, List.of(Format.values())) : null;
    List<String> header = fields.list("header");
    List<String> nulls = fields.list("null");
    List<String> drop = fields.list("drop");
    boolean folderColumns = fields.flag("folder-columns", false);
    Map<String, String> texts = new HashMap<>(Map.of("zone", zone));
    Stream.of(
            "encoding",
            "time-format",
            "zone",
            "separator",
            "quote",
            "escape",
            "where",
            "exclude-keys")
        .filter(fields::has)
        .forEach(name -> texts.put(name, fields.text(name)));
    InputSpec spec =
        places.at(
            fields.path,
            () ->
                new InputSpec(
                    format,
                    texts.get("encoding"),
                    texts.get("time-format"),
                    texts.get("zone"),
                    header,
                    texts.get("separator"),
                    texts.get("quote"),
                    texts.get("escape"),
                    nulls,
                    types,
                    folderColumns,
                    texts.get("where"),
                    select,
                    drop,
                    texts.get("exclude-keys")));
    places.at(fields.pathOf("type"), () -> Types.declared(spec));
    places.at(fields.pathOf("where"), () -> Optional.ofNullable(SqlCondition.where(spec)));
    places.at(fields.pathOf("time-format"), () -> new Times(zone, spec.timeFormat()));
    return new Step.Table(
        fields.path,
        path(fields, "input"),
        spec,
        time,
        fields.flag("skip-invalid", top.flag("skip-invalid", false)));
  }
}
