package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.join.Dates;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.Places;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.rows.Span;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps under a build's {@code add}. */
record StepReader(Places places, TableReader tables, Fields top) {
  private static final int MAX_STEPS = 100;
  private static final Span LABEL_WINDOW = Span.of("7d");
  private static final List<String> STEP =
      List.of("name", "key", "leader-key", "key-as", "leader-key-as", "prefix");

  List<Step> read(String leaderTime) {
    JsonNode add = top.needed("add");
    if (!add.isArray() || add.isEmpty() || add.size() > MAX_STEPS) {
      throw top.refusal(
          "add", "'add' takes a list of 1 to " + MAX_STEPS + " steps, each after a dash.");
    }
    List<Step> steps = new ArrayList<>();
    List<Fields> written = new ArrayList<>();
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
      refuseOtherKindsOptions(kind, holder);
      written.add(holder.object(kind.word(), known(kind)));
      steps.add(
          step(
              kind,
              written.get(steps.size()),
              leaderTime,
              steps.stream().map(Step::name).toList()));
    }
    return IntStream.range(0, steps.size())
        .mapToObj(
            at ->
                !written.get(at).has("strict") && sharesLabel(steps.get(at), steps)
                    ? steps.get(at).strict()
                    : steps.get(at))
        .toList();
  }

  /**
   * Whether a {@code latest} could take the very row that a label counts, at the leader row's own
   * time.
   */
  static boolean sharesLabel(Step step, List<Step> all) {
    return step.kind() == Step.Kind.LATEST
        && step.window().delay().equals(Span.ZERO)
        && all.stream()
            .anyMatch(
                label ->
                    label.isLabel()
                        && label.window().withStart()
                        && overlap(label.table().path(), step.table().path()));
  }

  /** Whether two inputs, as they are written, can have a file in common. */
  static boolean overlap(String one, String other) {
    return holds(one, other) || holds(other, one);
  }

  private static boolean holds(String outer, String inner) {
    Path path = Path.of(inner).normalize();
    String pattern = Path.of(outer).normalize().toString();
    try {
      return path.startsWith(pattern)
          || FileSystems.getDefault().getPathMatcher("glob:" + pattern).matches(path);
    } catch (PatternSyntaxException e) {
      // It is the name of a file, and no glob.
      return false;
    }
  }

  /** Such an option is no misspelling, so the nearest name would mislead. */
  private void refuseOtherKindsOptions(Step.Kind kind, Fields holder) {
    for (Map.Entry<String, JsonNode> field : holder.node(kind.word()).properties()) {
      String name = Places.plain(field.getKey());
      List<String> kinds =
          Stream.of(Step.Kind.values())
              .filter(other -> known(other).contains(name))
              .map(Step.Kind::word)
              .toList();
      if (!kinds.isEmpty() && !kinds.contains(kind.word())) {
        throw holder.refusal(
            kind.word() + "/" + name,
            "A "
                + kind.word()
                + " takes no '"
                + name
                + "'; that is for "
                + String.join(" and ", kinds)
                + ".");
      }
    }
  }

  private static List<String> known(Step.Kind kind) {
    List<String> known = new ArrayList<>(TableReader.OPTIONS);
    known.addAll(STEP);
    known.addAll(
        switch (kind) {
          case LOOKUP -> List.of("duplicates", "observed");
          case LATEST -> List.of("max-age", "strict", "delay", "observed", "quiet", "dates");
          case HISTORY -> List.of("columns", "delay", "observed", "quiet", "dates");
          case LABEL ->
              List.of("window", "mark", "count", "credit", "strict", "observed", "quiet", "dates");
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
    Step.Credit credit =
        fields.has("credit")
            ? fields.choice("credit", Step.Credit.LAST, List.of(Step.Credit.values()))
            : null;
    Fields dated = fields.has("dates") ? fields : top;
    Observed observed =
        fields.parsed("observed", Observed.UNSTATED, text -> Observed.of(text, tables.zone()));
    if (kind == Step.Kind.LOOKUP && !observed.span().equals(TimeSpan.ALL)) {
      throw fields.refusal(
          "observed", "A lookup knows no time, so its 'observed' can only be all.");
    }
    List<String> quiet = fields.list("quiet");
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
        window(kind, fields, measures, credit),
        credit,
        dated.has("dates") ? dated.choice("dates", Dates.START, List.of(Dates.values())) : null,
        fields.has("dates") && fields.text("dates").equalsIgnoreCase("end"),
        places.at(fields.pathOf("quiet"), () -> observed.withQuiet(quiet)),
        kind == Step.Kind.LABEL ? requireNonNullElse(fields.optional("mark"), Composer.JOINED) : "",
        fields.optional("count"),
        measures);
  }

  /** Its zone is null where nothing names one, since that is not the same as saying UTC. */
  Step.Table table(Fields fields, @Nullable String time, List<String> select) {
    Step.Table table = tables.read(fields, time, select);
    return fields.has("zone") || top.has("zone") ? table : table.with("zone", null);
  }

  private TimeWindow window(
      Step.Kind kind, Fields fields, List<Step.Measure> measures, Step.@Nullable Credit credit) {
    ZoneId zone = ZoneId.of(tables.zone());
    Span delay = span(fields, "delay", Span.ZERO);
    Span age = span(fields, "max-age", Span.ALL);
    if (age.usualMicros() < delay.usualMicros()) {
      throw fields.refusal(
          "max-age",
          "'max-age' counts from the leader row's time, so it must be at least 'delay'.");
    }
    boolean strict = fields.flag("strict", false);
    return switch (kind) {
      case LOOKUP, LATEST ->
          new TimeWindow(zone, delay, List.of(age), Span.ZERO, false, true, !strict);
      case HISTORY ->
          new TimeWindow(
              zone,
              delay,
              measures.stream().map(Step.Measure::window).distinct().toList(),
              Span.ZERO,
              true,
              true,
              false);
      case LABEL ->
          new TimeWindow(
              zone,
              Span.ZERO,
              List.of(),
              span(fields, "window", LABEL_WINDOW),
              false,
              !strict,
              credit != Step.Credit.ALL);
    };
  }

  private Span span(Fields fields, String name, Span otherwise) {
    return fields.parsed(name, otherwise, Span::of).in(ZoneId.of(tables.zone()));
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
              fields.text("window").equals("all") ? Span.ALL : span(fields, "window", Span.ZERO)));
    }
    return measures;
  }
}
