package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Span;
import dev.tenon.api.join.Dates;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.InputSpecBuilder;
import dev.tenon.api.spec.Places;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.StepOptions;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.api.trainset.TableSpec;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.sql.SqlCondition;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates the steps and inputs of a build. A {@code field} is a path in its file, such as {@code
 * add/0/label}.
 *
 * @param zone the whole build's; an input may have its own
 */
record StepReader(BuildSpec build, Places places, String zone) {

  List<Step> steps(String leaderTime) {
    List<Step> steps = new ArrayList<>();
    for (StepSpec spec : build.add()) {
      Step.Kind kind = Step.Kind.valueOf(spec.getClass().getSimpleName().toUpperCase(Locale.ROOT));
      steps.add(
          step(
              kind,
              "add/" + steps.size() + "/" + kind.word(),
              spec,
              leaderTime,
              steps.stream().map(Step::name).toList()));
    }
    return IntStream.range(0, steps.size())
        .mapToObj(
            at ->
                build.add().get(at) instanceof StepSpec.Latest latest
                        && latest.strict() == null
                        && sharesLabel(steps.get(at), steps)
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

  private Step step(
      Step.Kind kind, String field, StepSpec spec, String leaderTime, List<String> taken) {
    StepOptions options = spec.options();
    List<String> leaderKey = requireNonNullElse(options.leaderKey(), options.key());
    List<Step.Measure> measures =
        spec instanceof StepSpec.History history ? measures(history) : List.of();
    List<String> select =
        kind == Step.Kind.HISTORY
            ? measures.stream()
                .flatMap(measure -> Stream.ofNullable(measure.source()))
                .distinct()
                .toList()
            : spec.table().select();
    boolean addsNone = select != null && select.isEmpty();
    Observed observed =
        places.at(field + "/observed", () -> Observed.of(spec.log().observed(), zone));
    if (kind == Step.Kind.LOOKUP && !observed.span().equals(TimeSpan.ALL)) {
      throw places.refusal(
          field + "/observed", "A lookup knows no time, so its 'observed' can only be all.");
    }
    StepSpec.Label label = spec instanceof StepSpec.Label own ? own : null;
    return new Step(
        kind,
        name(field, spec, taken),
        table(
            field,
            spec.table(),
            kind == Step.Kind.LOOKUP ? null : requireNonNullElse(spec.table().time(), leaderTime),
            addsNone ? options.key().subList(0, 1) : requireNonNullElse(select, List.of())),
        options.key(),
        leaderKey,
        keyAs(field, "key-as", options.keyAs(), options.key()),
        options.leaderKeyAs() == null
            ? keyAs(field, "key-as", options.keyAs(), leaderKey)
            : keyAs(field, "leader-key-as", options.leaderKeyAs(), leaderKey),
        requireNonNullElse(options.prefix(), ""),
        addsNone,
        spec instanceof StepSpec.Lookup lookup
            ? Rule.Duplicates.valueOf(lookup.duplicates().name())
            : Rule.Duplicates.ERROR,
        window(field, spec, measures),
        label == null ? null : label.credit(),
        spec.log().dates() != null ? spec.log().dates() : build.days().dates(),
        spec.log().dates() == Dates.END,
        places.at(field + "/quiet", () -> observed.withQuiet(spec.log().quiet())),
        label == null ? "" : label.mark(),
        label == null ? null : label.count(),
        measures);
  }

  /** Its zone is null where nothing names one, since that is not the same as saying UTC. */
  Step.Table table(String field, TableSpec table, @Nullable String time, List<String> select) {
    InputSpecBuilder options = InputSpecBuilder.builder(table.reading()).select(select);
    if (table.reading().zone() == null && build.days().zone() != null) {
      options.zone(zone);
    }
    InputSpec reading = options.build();
    places.at(field + "/type", () -> Types.declared(reading));
    places.at(field + "/where", () -> Optional.ofNullable(SqlCondition.where(reading)));
    places.at(field + "/time-format", () -> new Times(zone, reading.timeFormat()));
    return new Step.Table(
        field,
        table.input(),
        reading,
        time,
        requireNonNullElse(table.skipInvalid(), build.run().skipInvalid()));
  }

  private TimeWindow window(String field, StepSpec spec, List<Step.Measure> measures) {
    ZoneId days = ZoneId.of(zone);
    if (spec instanceof StepSpec.Label label) {
      return new TimeWindow(
          days,
          Span.ZERO,
          List.of(),
          label.window().in(days),
          false,
          !label.strict(),
          label.credit() != StepSpec.Credit.ALL);
    }
    if (spec instanceof StepSpec.History history) {
      return new TimeWindow(
          days,
          requireNonNullElse(history.delay(), Span.ZERO).in(days),
          measures.stream().map(Step.Measure::window).distinct().toList(),
          Span.ZERO,
          true,
          true,
          false);
    }
    if (!(spec instanceof StepSpec.Latest latest)) {
      return new TimeWindow(days, Span.ZERO, List.of(Span.ALL), Span.ZERO, false, true, true);
    }
    Span delay = requireNonNullElse(latest.delay(), Span.ZERO).in(days);
    Span age = requireNonNullElse(latest.maxAge(), Span.ALL).in(days);
    if (age.usualMicros() < delay.usualMicros()) {
      throw places.refusal(
          field + "/max-age",
          "'max-age' counts from the leader row's time, so it must be at least 'delay'.");
    }
    return new TimeWindow(
        days, delay, List.of(age), Span.ZERO, false, true, !Boolean.TRUE.equals(latest.strict()));
  }

  private List<String> keyAs(String field, String name, List<String> given, List<String> columns) {
    List<String> steps =
        given.stream().flatMap(step -> Stream.of(step.split(",", -1))).map(String::strip).toList();
    return places.at(field + "/" + name, () -> KeySteps.checked(steps, columns, name));
  }

  /** By default the input's name up to its first dot, with a number where that is taken. */
  private String name(String field, StepSpec spec, List<String> taken) {
    String given = spec.options().name();
    if (given != null) {
      if (taken.contains(given) || !given.matches("\\w{1,100}")) {
        throw places.refusal(
            field + "/name", "A step's name has letters, digits and _, and is its own.");
      }
      return given;
    }
    String stem =
        Stream.of(spec.table().input().split("/", -1))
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

  private List<Step.Measure> measures(StepSpec.History history) {
    List<Step.Measure> measures = new ArrayList<>();
    history
        .columns()
        .forEach(
            (name, column) ->
                column
                    .figures()
                    .forEach(
                        (figure, source) ->
                            measures.add(
                                new Step.Measure(
                                    name,
                                    Step.Statistic.valueOf(figure.toUpperCase(Locale.ROOT)),
                                    source.equals("*") ? null : source,
                                    column.window().in(ZoneId.of(zone))))));
    return measures;
  }
}
