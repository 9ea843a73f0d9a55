package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.InputSpecBuilder;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.join.PartySpec;
import dev.tenon.api.join.PartySpecBuilder;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.OutputPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.convert.Composer;
import dev.tenon.jobs.output.Recent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates the public {@link JoinSpec} into the plan that the engine works with. */
public final class Plans {

  private static final Recent<Json, StoredSpec> STORED = new Recent<>(StoredSpec::read);
  private static final Recent<Json, JoinPlan> OF_JOBS =
      new Recent<>(spec -> of(StoredSpec.ofJob(spec)));
  private static final Recent<Json, JoinPlan> OF_RUNS = new Recent<>(spec -> of(STORED.of(spec)));

  /** Parquet's blocks: large enough to read quickly, and on a source small enough to come soon. */
  private static final int COLUMNAR_ROWS = 1_000_000;

  private static final int GROWING_COLUMNAR_ROWS = 65_536;
  private static final int DEFAULT_BLOCK_ROWS = 4096;

  private Plans() {}

  private static String mark(JoinSpec spec) {
    return requireNonNullElse(spec.negatives().mark(), Composer.JOINED);
  }

  static boolean grows(JoinSpec spec) {
    return Stream.of(spec.leader(), spec.follower()).anyMatch(JoinInput.Source.class::isInstance);
  }

  static String zone(JoinSpec spec) {
    return requireNonNullElse(spec.reading().zone(), "UTC");
  }

  static Compression compression(JoinSpec spec) {
    return requireNonNullElse(spec.blocks().compression(), Compression.NONE);
  }

  static int blockRows(JoinSpec spec) {
    return requireNonNullElse(spec.blocks().blockRows(), DEFAULT_BLOCK_ROWS);
  }

  static OutputPlan.Columnar columnar(JoinSpec spec, ParquetOverrides parquet) {
    return parquet.over(
        new OutputPlan.Columnar(
            requireNonNullElse(spec.blocks().compression(), Compression.SNAPPY),
            requireNonNullElse(
                spec.blocks().blockRows(), grows(spec) ? GROWING_COLUMNAR_ROWS : COLUMNAR_ROWS)));
  }

  /** The follower has its own options, and where it has none those that hold for both sides. */
  private static InputSpec reading(JoinSpec spec, Side side) {
    InputSpec own =
        side == Side.LEADER
            ? spec.reading()
            : SpecReader.of(
                InputSpec.class,
                option ->
                    !Objects.equals(option.in(spec.followerReading()), option.usual())
                            || (option.has(Option.Trait.LEADER_ONLY) && spec.role() == null)
                        ? option.in(spec.followerReading())
                        : option.in(spec.reading()));
    return InputSpecBuilder.builder(own)
        .encoding(requireNonNullElse(own.encoding(), "UTF-8"))
        .build();
  }

  /** A warning for each option that was given and does nothing in this join. */
  public static List<String> ignored(Json given) {
    JoinSpec spec = StoredSpec.ofJob(given).spec();
    JoinSpec usual = JoinSpec.of("-", "-", "-");
    Rule rule = rule(spec);
    boolean alone = spec.role() == null;
    Map<String, String> ignored = new LinkedHashMap<>();
    if (spec.matching().joiner() == JoinSpec.Joiner.ATTRIBUTION
        && (spec.matching().duplicates() == JoinSpec.Duplicates.FIRST
            || spec.matching().duplicates() == JoinSpec.Duplicates.LAST)) {
      ignored.put(
          "--duplicates",
          "attribution credits every follower row to the latest leader row before it");
    }
    if (!spec.times().lateness().equals(usual.times().lateness())
        && (!grows(spec) || !rule.timed())) {
      ignored.put(
          "--lateness", "only a source's rows can be late, and only for stream and attribution");
    }
    if (!spec.blocks().blockInterval().isZero() && alone && !grows(spec)) {
      ignored.put("--block-interval", "only a join over a source waits for rows");
    }
    if (spec.negatives().seed() != 0 && spec.negatives().negativeRate() == 0) {
      ignored.put("--seed", "it chooses negatives, and there is no --negative-rate");
    }
    if (spec.matching().maxKeyPairs() != usual.matching().maxKeyPairs() && !rule.multiplies()) {
      ignored.put("--max-key-pairs", "here a key that repeats does not multiply its rows");
    }
    if (spec.matching().joiner() == JoinSpec.Joiner.SORT_RUN
        && bounds(spec) == null
        && (spec.times().time() != null || spec.times().followerTime() != null)) {
      ignored.put("--time", "sort-run reads no times");
    }
    if (spec.times().dates() != null && !rule.timed()) {
      ignored.put("--dates", "only stream and attribution compare times");
    }
    if (!spec.times().quiet().isEmpty()
        && (!rule.timed() || spec.negatives().negativeRate() == 0)) {
      ignored.put("--quiet", "only a timed join with negatives looks for missing days");
    }
    if (spec.negatives().mark() != null
        && alone
        && spec.negatives().negativeRate() == 0
        && !rule.timed()) {
      ignored.put(
          "--mark", "without negatives or a window, every row is a pair and none is marked");
    }
    if (!spec.followerReading().equals(InputSpec.USUAL) && Side.LEADER.word().equals(spec.role())) {
      ignored.put("Each option of the follower's input", "that is the other party's");
    }
    return ignored.entrySet().stream()
        .map(option -> option.getKey() + " is ignored: " + option.getValue() + ".")
        .toList();
  }

  public static JoinPlan of(JoinSpec spec) {
    return of(spec, spec, ParquetOverrides.NONE);
  }

  private static JoinPlan of(StoredSpec stored) {
    return of(stored.spec(), stored.spec(), stored.parquet());
  }

  /** The blocks have the compression and the rows that {@code blocks} and {@code parquet} give. */
  private static JoinPlan of(JoinSpec spec, JoinSpec blocks, ParquetOverrides parquet) {

    return new JoinPlan(
        List.of(input(spec, Side.LEADER), input(spec, Side.FOLLOWER)),
        rule(spec),
        new JoinPlan.Negatives(spec.negatives().negativeRate(), spec.negatives().seed()),
        Observed.of(spec.times().observed(), zone(spec)).withQuiet(spec.times().quiet()),
        bounds(spec),
        spec.run().require(),
        new OutputPlan(
            Path.of(spec.out()),
            spec.blocks().name(),
            spec.run().overwrite(),
            spec.blocks().merge(),
            spec.blocks().outFormat(),
            compression(blocks),
            spec.blocks().partitions(),
            blockRows(blocks),
            spec.blocks().blockBytes(),
            spec.blocks().blockInterval().toMillis(),
            mark(spec),
            spec.negatives().weightColumn(),
            columnar(blocks, parquet)),
        spec.run().memory());
  }

  public static JoinPlan of(Json spec) {
    return OF_JOBS.of(spec);
  }

  /** The plan of a job that works on this run. Its privacy and blocks are as the run was begun. */
  public static JoinPlan of(Json spec, Manifest run) {
    JoinPlan plan = of(spec);
    JoinPlan begun = run.plan();
    if (plan.output().columnar().equals(begun.output().columnar())
        && plan.output().compression() == begun.output().compression()
        && plan.output().blockRows() == begun.output().blockRows()
        && !(plan.link().isPrivate() && begun.link().shareKeys())) {
      return plan;
    }
    StoredSpec held = STORED.of(run.spec());
    return of(held.resumedBy(StoredSpec.ofJob(spec).spec()), held.spec(), held.parquet());
  }

  /** The plan of a manifest's spec. */
  static JoinPlan ofStored(Json spec) {
    return OF_RUNS.of(spec);
  }

  /**
   * Whether a694828 or an earlier release began it. Its scans then lack what the rules for labels
   * need.
   */
  static boolean isFromRelease(Manifest run) {
    return STORED.of(run.spec()).unversioned();
  }

  /** Whether a run is a private one that was begun with version 1 of the protocol. */
  public static boolean hasOldProtocol(Manifest run) {
    return run.plan().link().isPrivate() && STORED.of(run.spec()).early();
  }

  public static Output output(JoinPlan plan) {
    Side party = plan.party();
    return new Output(plan.output().folder(), party == null ? null : party.word());
  }

  private static Input input(JoinSpec spec, Side side) {
    JoinInput given = side.pick(spec.leader(), spec.follower());
    String text = given.toString();
    Origin origin =
        given instanceof JoinInput.Peer peer
            ? new Origin.Peer(
                peer.address(),
                workers(spec.party(), peer.address()),
                PeerTerms.of(
                    side == Side.LEADER ? spec.with("blockRows", blockRows(spec)) : spec, side),
                link(spec.party()))
            : given instanceof JoinInput.Source source
                ? new Origin.Source(source.name(), spec.times().lateness().toMillis() * 1000)
                : new Origin.Files(text);

    InputOptions.Filter filter = null;
    if (side == Side.LEADER && spec.negatives().negativeFilter() != null) {
      String[] halves = spec.negatives().negativeFilter().split("=", 2);
      filter = new InputOptions.Filter(halves[0], halves[1]);
    }
    InputSpec reading = reading(spec, side);
    String mark = mark(spec);
    boolean clashes =
        (spec.negatives().negativeRate() > 0 || spec.matching().joiner().timed())
            && reading.drop().stream().noneMatch(mark::equalsIgnoreCase)
            && (reading.select().isEmpty()
                || reading.select().stream().anyMatch(mark::equalsIgnoreCase));
    return new Input(
        side,
        text,
        origin,
        new InputOptions(
            keys(spec, side),
            origin instanceof Origin.Peer ? List.of() : keyAs(spec, side),
            time(spec, side),
            reading,
            spec.run().skipInvalid(),
            spec.run().stats(),
            filter,
            clashes ? mark : null));
  }

  static List<List<String>> keys(JoinSpec spec, Side side) {
    List<String> key =
        side == Side.FOLLOWER && !spec.keys().followerKey().isEmpty()
            ? spec.keys().followerKey()
            : spec.keys().key();
    return Stream.concat(Stream.of(key), spec.keys().orKeys().stream()).toList();
  }

  static List<String> keyAs(JoinSpec spec, Side side) {
    List<String> own = side.pick(List.of(), spec.keys().followerKeyAs());
    return KeySteps.checked(
        own.isEmpty() ? spec.keys().keyAs() : own,
        keys(spec, side).stream().flatMap(List::stream).toList(),
        side.flag("key-as"));
  }

  /** In a plan, the options say that a join is private even where that is only the default. */
  private static PartySpec link(PartySpec given) {
    return PartySpecBuilder.builder(given).isPrivate(!given.shareKeys()).build();
  }

  /** Behind an ingress, all of Fedlearner's workers have its master's address. */
  private static List<String> workers(PartySpec party, String master) {
    int named = party.peerXHost().size() - 1;
    if (named >= 0 && !party.peerWorkers().isEmpty() && named != party.peerWorkers().size()) {
      throw badInput(
          "--peer-x-host needs a name for the master, and one for each of --peer-workers.");
    }
    return named > 0 && party.peerWorkers().isEmpty()
        ? Collections.nCopies(named, master)
        : party.peerWorkers();
  }

  private static InputOptions.Time time(JoinSpec spec, Side side) {
    String named =
        side == Side.FOLLOWER && spec.times().followerTime() != null
            ? spec.times().followerTime()
            : spec.times().time();
    InputOptions.TimeUse use =
        switch (spec.matching().joiner()) {
          case STREAM, ATTRIBUTION -> InputOptions.TimeUse.REQUIRED;
          case SORT_RUN -> InputOptions.TimeUse.IGNORED;
          case EXACT ->
              side == Side.FOLLOWER
                      && (spec.times().followerTime() != null
                          || (named != null && spec.role() != null))
                  ? InputOptions.TimeUse.NAMED
                  : InputOptions.TimeUse.OPTIONAL;
        };
    InputOptions.Limits limits = limits(spec, side);
    return new InputOptions.Time(
        requireNonNullElse(named, InputOptions.USUAL_TIME),
        limits == null ? use : InputOptions.TimeUse.REQUIRED,
        limits,
        side == Side.FOLLOWER ? spec.times().dates() : null,
        true,
        zone(spec));
  }

  static Rule rule(JoinSpec spec) {
    boolean attribution = spec.matching().joiner() == JoinSpec.Joiner.ATTRIBUTION;
    long window =
        requireNonNullElse(spec.matching().window(), Duration.ofHours(attribution ? 7 * 24 : 1))
                .toMillis()
            * 1000;
    return new Rule(
        Rule.Joiner.valueOf(spec.matching().joiner().name()),
        Rule.Duplicates.valueOf(spec.matching().duplicates().name()),
        attribution ? spec.matching().early().toMillis() * 1000 : window,
        window,
        1 + spec.keys().orKeys().size(),
        spec.matching().maxKeyPairs());
  }

  static @Nullable TimeSpan bounds(JoinSpec spec) {
    return TimeSpan.bounds(spec.times().from(), spec.times().to(), zone(spec));
  }

  /** A leader row outside the bounds can take a follower row that lies within reach of them. */
  private static InputOptions.@Nullable Limits limits(JoinSpec spec, Side side) {
    TimeSpan bounds = bounds(spec);
    Rule rule = rule(spec);
    if (bounds == null || (side == Side.FOLLOWER && !rule.timed())) {
      return null;
    }
    if (side == Side.FOLLOWER) {
      return InputOptions.Limits.of(bounds.widened(rule.before(), rule.after()));
    }
    if (!rule.timed()) {
      // With no window, any row that is read can tell why a follower row is left out. None is sent
      // to a peer for that.
      return new InputOptions.Limits(bounds, spec.role() == null ? TimeSpan.ALL : bounds, bounds);
    }
    TimeSpan reach = bounds.widened(rule.before() + rule.after(), rule.before() + rule.after());
    return new InputOptions.Limits(reach, reach, bounds);
  }

  /** The spec with every default filled in, as a manifest keeps it. */
  public static Json complete(Json spec) {
    return StoredSpec.ofJob(spec).write();
  }
}
