package dev.tenon.jobs.build;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.join.build.Places;
import dev.tenon.join.build.Step;
import dev.tenon.join.keys.KeySteps;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.Composer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the steps under a build's {@code add}. */
record StepReader(Places places, TableReader tables) {
  private static final int MAX_STEPS = 100;
  private static final long LABEL_WINDOW = Duration.ofDays(7).toMillis() * 1000;
  private static final List<String> STEP =
      List.of("name", "key", "leader-key", "key-as", "leader-key-as", "prefix");

  List<Step> read(Fields top, String leaderTime) {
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
    List<String> known = new ArrayList<>(TableReader.OPTIONS);
    known.addAll(STEP);
    known.addAll(
        switch (kind) {
          case LOOKUP -> List.of("duplicates");
          case LATEST -> List.of("max-age", "strict", "delay", "observed");
          case HISTORY -> List.of("columns", "delay", "observed");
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
    boolean whole = kind != Step.Kind.LABEL && "all".equals(fields.optional("observed"));
    return new Step(
        kind,
        name(fields, taken),
        tables.read(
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
        whole
            ? TimeSpan.ALL
            : fields.parsed(
                "observed", TimeSpan.ALL, text -> TimeSpan.observed(text, tables.zone())),
        whole,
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
}
