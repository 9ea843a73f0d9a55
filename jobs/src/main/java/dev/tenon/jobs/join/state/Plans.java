package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Origin;
import dev.tenon.join.plan.OutputPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.Times;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates the public {@link JoinSpec} into the plan that the engine works with. */
public final class Plans {
  /** The follower's options. The leader's are compared only where they are not the default. */
  private static final List<String> FOLLOWERS =
      List.of(
          "window",
          "early",
          "duplicates",
          "observed",
          "seed",
          "blockRows",
          "blockBytes",
          "blockInterval");

  /** Options that change no byte of the output. */
  private static final Set<String> HARMLESS =
      Set.of("leader", "follower", "out", "memory", "overwrite", "peerWorkers", "maxKeyPairs");

  /**
   * Every task asks for its job's plan several times, and reading a spec costs more than a small
   * task's work.
   */
  private static volatile Map.@Nullable Entry<Json, JoinPlan> latest;

  private Plans() {}

  public static JoinPlan of(JoinSpec spec) {
    return new JoinPlan(
        List.of(input(spec, Side.LEADER), input(spec, Side.FOLLOWER)),
        rule(spec),
        new JoinPlan.Negatives(spec.negativeRate(), spec.seed()),
        observed(spec),
        new OutputPlan(
            Path.of(spec.out()),
            spec.name(),
            spec.overwrite(),
            spec.merge(),
            spec.outFormat(),
            spec.compression(),
            spec.partitions(),
            spec.blockRows(),
            spec.blockBytes(),
            spec.blockInterval()),
        spec.memory());
  }

  public static JoinPlan of(Json spec) {
    Map.Entry<Json, JoinPlan> known = latest;
    if (known == null || !known.getKey().equals(spec)) {
      known = Map.entry(spec, of(JoinSpec.from(spec)));
      latest = known;
    }
    return known.getValue();
  }

  public static Output output(JoinPlan plan) {
    Side party = plan.party();
    return new Output(plan.output().folder(), party == null ? null : party.word());
  }

  /** The flag of the first option by which two specs give another output, if there is one. */
  static Optional<String> difference(Json one, Json other) {
    Map<?, ?> mine = Json.of(JoinSpec.from(one)).as(TreeMap.class);
    Map<?, ?> theirs = Json.of(JoinSpec.from(other)).as(TreeMap.class);
    return Stream.concat(mine.keySet().stream(), theirs.keySet().stream())
        .map(String::valueOf)
        .filter(
            option ->
                !HARMLESS.contains(option) && !Objects.equals(mine.get(option), theirs.get(option)))
        .findFirst()
        .map(Plans::flag);
  }

  private static Input input(JoinSpec spec, Side side) {
    String text = side.pick(spec.leader(), spec.follower());
    Origin origin =
        text.startsWith(JoinSpec.PEER)
            ? new Origin.Peer(
                text.substring(JoinSpec.PEER.length()),
                spec.peerWorkers(),
                spec.startTime(),
                spec.endTime(),
                terms(spec, side))
            : text.startsWith(JoinSpec.SOURCE)
                ? new Origin.Source(
                    text.substring(JoinSpec.SOURCE.length()), spec.lateness() * 1000)
                : new Origin.Files(text);
    List<String> key =
        side == Side.FOLLOWER && !spec.followerKey().isEmpty() ? spec.followerKey() : spec.key();
    InputOptions.Filter filter = null;
    if (side == Side.LEADER && spec.negativeFilter() != null) {
      String[] halves = spec.negativeFilter().split("=", 2);
      filter = new InputOptions.Filter(halves[0], halves[1]);
    }
    return new Input(
        side,
        text,
        origin,
        new InputOptions(
            Stream.concat(Stream.of(key), spec.orKeys().stream()).toList(),
            time(spec, side),
            spec.format(),
            spec.encoding(),
            spec.skipInvalid(),
            spec.stats(),
            filter));
  }

  private static InputOptions.Time time(JoinSpec spec, Side side) {
    String named =
        side == Side.FOLLOWER && spec.followerTime() != null ? spec.followerTime() : spec.time();
    InputOptions.TimeUse use =
        switch (spec.joiner()) {
          case STREAM, ATTRIBUTION -> InputOptions.TimeUse.REQUIRED;
          case SORT_RUN -> InputOptions.TimeUse.IGNORED;
          case EXACT ->
              side == Side.FOLLOWER && named != null
                  ? InputOptions.TimeUse.NAMED
                  : InputOptions.TimeUse.OPTIONAL;
        };
    return new InputOptions.Time(
        requireNonNullElse(named, InputOptions.USUAL_TIME), use, spec.zone(), spec.timeFormat());
  }

  private static Rule rule(JoinSpec spec) {
    boolean attribution = spec.joiner() == JoinSpec.Joiner.ATTRIBUTION;
    long window =
        requireNonNullElse(spec.window(), Duration.ofHours(attribution ? 7 * 24 : 1).toMillis())
            * 1000;
    return new Rule(
        Rule.Joiner.valueOf(spec.joiner().name()),
        Rule.Duplicates.valueOf(spec.duplicates().name()),
        attribution ? spec.early() * 1000 : window,
        window,
        1 + spec.orKeys().size(),
        spec.maxKeyPairs());
  }

  private static @Nullable TimeSpan observed(JoinSpec spec) {
    if (spec.observed() == null) {
      return null;
    }
    String[] ends = spec.observed().split("\\.\\.", -1);
    TimeSpan span =
        new TimeSpan(
            ends[0].isEmpty() ? Long.MIN_VALUE : Times.micros(ends[0], spec.zone()),
            ends[1].isEmpty() ? Long.MAX_VALUE : Times.micros(ends[1], spec.zone()));
    if (span.none()) {
      throw badInput("--observed %s ends before it starts.", spec.observed());
    }
    return span;
  }

  private static Map<String, String> terms(JoinSpec spec, Side remote) {
    Map<String, String> terms = new TreeMap<>();
    terms.put(
        "the number of columns in --key and each --or-key",
        Stream.concat(Stream.of(spec.key()), spec.orKeys().stream())
            .map(List::size)
            .toList()
            .toString());
    JsonNode given =
        Json.of(spec.joiner().timed() ? spec.with("window", rule(spec).after() / 1000) : spec)
            .as(JsonNode.class);
    JsonNode typed = Json.of(spec).as(JsonNode.class);
    JsonNode usual = Json.of(JoinSpec.of("-", "-", "-")).as(JsonNode.class);
    Stream.concat(
            Stream.of("joiner", "negativeRate", "startTime", "endTime"),
            FOLLOWERS.stream()
                .filter(
                    option ->
                        remote == Side.LEADER || !typed.path(option).equals(usual.path(option))))
        .forEach(
            option ->
                terms.put(
                    flag(option), given.path(option).asText("not given").toLowerCase(Locale.ROOT)));
    return terms;
  }

  private static String flag(String option) {
    return "--" + option.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
  }

  /** The spec with every default filled in, as a manifest keeps it. */
  public static Json complete(Json spec) {
    return Json.of(JoinSpec.from(spec));
  }
}
