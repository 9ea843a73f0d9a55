package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Span;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.steps.Doubt;
import dev.tenon.engine.steps.Rivals;
import dev.tenon.engine.time.Coverage;
import dev.tenon.engine.time.DayRows;
import dev.tenon.engine.time.NeededDays;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.checks.KeySpellings;
import dev.tenon.jobs.checks.OptionText;
import dev.tenon.jobs.checks.TwoReadings;
import dev.tenon.jobs.checks.WholeLog;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a join of finished files to the rules for labels and times, before it writes a row. */
public final class JoinChecks {
  /** One doubt of a partition, in words. */
  record Finding(Doubt doubt, String text) {}

  private final Run run;
  private final JoinPlan plan;
  private final ScanSummary leader;
  private final ScanSummary follower;

  /** A run that an earlier release began goes on as it began, so that its partitions agree. */
  private final boolean exempt;

  public JoinChecks(Run run) throws IOException {
    this.run = run;
    plan = run.manifest().plan();
    exempt = run.isFromRelease();
    Scans scans = new Scans(run);
    leader = scans.total(Side.LEADER);
    follower = scans.total(Side.FOLLOWER);
  }

  JoinReadings readings(JoinPlan ending) {
    return JoinReadings.of(ending, run.manifest().layout(), leader, follower);
  }

  /** With a peer, each partition searches once the leader's keys have come. */
  public Rivals rivals() {
    return (plan.party() == null && !exempt) ? readings(plan).rivals() : Rivals.NONE;
  }

  /** Refuses the times of a source that would be stored under a reading that may be wrong. */
  static void refuseTimes(Side side, Sightings seen, JoinPlan plan) {
    TwoReadings doubts = new TwoReadings();
    numbers(side, seen, plan).ifPresent(doubts::add);
    TwoReadings.ofClockChange(seen, OptionText.flags(side::flag))
        .filter(any -> plan.options(side).spec().clockChange() == null)
        .ifPresent(doubts::add);
    doubts.refuseAny();
  }

  private static Optional<String> numbers(Side side, Sightings seen, JoinPlan plan) {
    return plan.options(side).spec().timeFormat() != null
        ? Optional.empty()
        : TwoReadings.ofNumbers(seen, OptionText.flags(side::flag));
  }

  private List<String> numbers() {
    return Stream.of(Side.values())
        .flatMap(side -> numbers(side, side.pick(leader, follower).sightings(), plan).stream())
        .toList();
  }

  private WholeLog log() {
    return new WholeLog(
        run.storage(),
        plan.input(Side.FOLLOWER),
        run.manifest().files(Side.FOLLOWER),
        run.manifest().layout().shape(Side.FOLLOWER),
        follower);
  }

  /**
   * The time is in epoch microseconds. A party refuses at once what its peer should not wait for.
   */
  public void afterScans(Role role, long now) throws IOException {
    if (exempt) {
      return;
    }
    if (plan.party() == null) {
      refuseOwnLabels();
      findEnd(role, now);
    } else {
      TwoReadings doubts = new TwoReadings();
      numbers().forEach(doubts::add);
      Side own = plan.party();
      Sightings seen = own.pick(leader, follower).sightings();
      TwoReadings.ofClockChange(seen, JoinReadings.FLAGS).ifPresent(doubts::add);
      seen.points()
          .values()
          .forEach(
              key ->
                  doubts.add(
                      KeySpellings.ofPoint(key, "the peer may have", typeText(Side.LEADER))));
      doubts.refuseAny();
      // A follower does not know the leader's times, so it needs every day between its own rows.
      TimeSpan bounds = requireNonNullElse(plan.bounds(), TimeSpan.ALL);
      TimeSpan span = new Coverage(follower.sightings().days(), plan.observed(), false).span();
      TimeSpan leaders =
          new TimeSpan(
              Math.max(span.from(), bounds.from()),
              Math.min(span.to() - plan.rule().after(), bounds.to()));
      refuseMissingDays(span.none() || leaders.none() ? List.of() : List.of(leaders));
    }
  }

  /** Sides that choose their rows by different conditions are taken to have none in common. */
  private void refuseOwnLabels() {
    InputOptions leading = plan.options(Side.LEADER);
    InputOptions following = plan.options(Side.FOLLOWER);
    String where = leading.spec().where();
    if (!plan.labels()
        || !leading.keys().equals(following.keys())
        || !leading.time().column().equals(following.time().column())
        || (where != null
            && following.spec().where() != null
            && !where.equals(following.spec().where()))) {
      return;
    }
    Set<Path> files =
        run.manifest().leader().stream()
            .map(InputFile::toPath)
            .map(Storage::real)
            .collect(Collectors.toSet());
    for (InputFile file : run.manifest().follower()) {
      if (files.contains(Storage.real(file.toPath()))) {
        throw badInput(
            "%s is on both sides, so its rows would label themselves. Part them with --where and"
                + " --follower-where, or take a label of 'tenon build', which leaves a row's own"
                + " out.",
            file.path());
      }
    }
  }

  private void findEnd(Role role, long now) throws IOException {
    if (plan.labels()
        && plan.observed().isOpenEnded()
        && numbers().isEmpty()
        && !run.storage().exists(run.endFile(null))) {
      long newest = plan.party() == null ? leader.times().to() : Times.INFINITY;
      // The hour that a peer is told must be past the last window too.
      long enough =
          Math.min(newest, plan.bounds() == null ? newest : plan.bounds().to())
              + plan.rule().after()
              + (plan.party() == null ? 0 : KeyReader.LONGEST_DAY);
      run.publish(role.censoringEnd(run, log().end(now, enough)), run.endFile(null));
    }
  }

  private static Path findingsFile(Run run, int partition) {
    return run.folder().resolve("doubts-" + partition + ".json");
  }

  /** One partition's part of the search. */
  static void search(JoinAttempt attempt, int partition) throws IOException {
    JoinChecks checks = new JoinChecks(attempt.run);
    if (checks.rivals().none()) {
      return;
    }
    Scans scans = new Scans(attempt.run);
    JoinReadings readings = checks.readings(attempt.plan);
    try (RowStore leaders = scans.rows(Side.LEADER, partition, attempt.access(Side.LEADER));
        RowStore followers = scans.rows(Side.FOLLOWER, partition, attempt.access(Side.FOLLOWER))) {
      TwoReadings.Sides sides = readings.sides(leaders::where, followers::where);
      attempt.run.publish(
          readings
              .search(
                  attempt,
                  scans.keys(Side.LEADER, partition),
                  scans.keys(Side.FOLLOWER, partition),
                  0,
                  Long.MAX_VALUE)
              .stream()
              .map(doubt -> new Finding(doubt, sides.text(doubt)))
              .toList(),
          findingsFile(attempt.run, partition));
    }
  }

  public void afterSearch(Role role, long now) throws IOException {
    if (exempt) {
      return;
    }
    findEnd(role, now);
    if (plan.party() == null) {
      refuseTwoReadings();
      refuseUnknownLabels(plan.ending(run.end(null)));
    }
  }

  private void refuseTwoReadings() throws IOException {
    TwoReadings doubts = new TwoReadings();
    numbers().forEach(doubts::add);
    Map<Doubt, String> found = new HashMap<>();
    for (int partition : rivals().none() ? List.<Integer>of() : run.manifest().partitions()) {
      Stream.of(run.read(findingsFile(run, partition), Finding[].class))
          .filter(one -> one.doubt.kind() == Doubt.Kind.STAND_IN || numbers().isEmpty())
          .forEach(one -> found.put(one.doubt, one.text));
    }
    Doubt.firsts(List.copyOf(found.keySet()))
        .forEach(doubt -> doubts.add(requireNonNull(found.get(doubt))));
    JoinPlan ending = plan.ending(run.end(null));
    if (found.keySet().stream().noneMatch(doubt -> doubt.kind() == Doubt.Kind.ZONE)
        && (plan.bounds() != null
            || rivals()
                .censorOtherwise(
                    leader.sightings().days().values(),
                    time -> plan.observed().stated() || ending.observes(time)))) {
      readings(plan).zones().ifPresent(doubts::add);
    }
    readings(plan).midnights().ifPresent(doubts::add);
    atEdges(ending).forEach(doubts::add);
    List<List<String>> keys = plan.options(Side.LEADER).keys();
    for (int key = 0; key < keys.size(); key++) {
      for (int part = 0; part < keys.get(key).size(); part++) {
        for (Side side : Side.values()) {
          KeySpellings.of(
                  run.storage(),
                  column(side, key, part),
                  column(side.pick(Side.FOLLOWER, Side.LEADER), key, part),
                  typeText(side))
              .forEach(doubts::add);
        }
      }
    }
    doubts.refuseAny();
  }

  /** The search sees only the rows that are kept, so it cannot show that another would be. */
  private List<String> atEdges(JoinPlan ending) throws IOException {
    TimeSpan bounds = requireNonNullElse(plan.bounds(), TimeSpan.ALL);
    List<LongPredicate> edges = new ArrayList<>(bounds.edges());
    long start = ending.observed().span().widened(-plan.rule().before(), 0).from();
    edges.add(time -> time < start);
    edges.add(time -> bounds.contains(time) && time >= start && !ending.observes(time));
    return Stream.of(
            TwoReadings.ofEdges("the leader", leader.sightings(), edges, JoinReadings.FLAGS),
            TwoReadings.ofEdges(
                "the follower",
                follower.sightings(),
                bounds.widened(plan.rule().before(), plan.rule().after()).edges(),
                JoinReadings.FLAGS),
            TwoReadings.ofEnd(
                "the follower",
                follower.sightings(),
                run.end(null),
                end ->
                    NeededDays.kept(
                        leader.sightings().days().values(), bounds, plan.ending(end)::observes),
                JoinReadings.FLAGS))
        .flatMap(Optional::stream)
        .toList();
  }

  static KeySpellings.TypeText typeText(Side side) {
    return (column, type) -> side.pick("--type ", "--follower-type ") + column + "=" + type;
  }

  private KeySpellings.KeyColumn column(Side side, int key, int part) {
    InputOptions options = plan.options(side);
    return new KeySpellings.KeyColumn(
        options.spec(),
        run.manifest().layout().shape(side),
        run.manifest().files(side),
        side.pick(leader, follower).sightings(),
        options.keys().get(key).get(part));
  }

  private void refuseUnknownLabels(JoinPlan ending) throws IOException {
    if (!plan.rule().timed()) {
      return;
    }

    TimeSpan bounds = requireNonNullElse(plan.bounds(), TimeSpan.ALL);
    TimeSpan known = ending.observed().span();
    Collection<DayRows> days = leader.sightings().days().values();
    List<TimeSpan> kept =
        NeededDays.kept(
            days,
            new TimeSpan(
                Math.max(bounds.from(), known.widened(-plan.rule().before(), 0).from()),
                bounds.to()),
            ending::observes);
    if (kept.isEmpty() && !NeededDays.kept(days, bounds, time -> true).isEmpty()) {
      throw badInput("%s", WholeLog.censorsAll("the follower", known, JoinReadings.FLAGS));
    }
    refuseMissingDays(kept);
  }

  /** Each span holds times of leader rows. */
  static SortedSet<Long> neededDays(JoinPlan plan, List<TimeSpan> kept) {
    // Logs that start at the same midnight are no fault, although the first windows reach back
    // before it.
    TimeWindow ahead =
        new TimeWindow(
            ZoneOffset.UTC,
            Span.ZERO,
            List.of(),
            Span.fixed(plan.rule().after()),
            false,
            true,
            true);
    ZoneId zone = ZoneId.of(plan.options(Side.FOLLOWER).time().calendar());
    return new NeededDays(ahead, zone, NeededDays.WHOLE_WINDOW).of(kept);
  }

  private void refuseMissingDays(List<TimeSpan> kept) throws IOException {
    SortedSet<Long> missing =
        plan.labels()
            ? log().missing(plan.observed(), neededDays(plan, kept), true)
            : new TreeSet<>();
    if (!missing.isEmpty()) {
      throw badInput(
          "%s", WholeLog.lacks("The follower", missing, plan.observed(), JoinReadings.FLAGS));
    }
  }
}
