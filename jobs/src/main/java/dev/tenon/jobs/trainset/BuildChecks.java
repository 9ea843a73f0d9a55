package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Span;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Doubt;
import dev.tenon.engine.steps.LeaderRange;
import dev.tenon.engine.steps.Rivals;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.steps.Wiring;
import dev.tenon.jobs.checks.KeySpellings;
import dev.tenon.jobs.checks.OptionText;
import dev.tenon.jobs.checks.TwoReadings;
import dev.tenon.jobs.checks.WholeLog;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Holds a run to the rules for labels and times, before it shows a row. */
final class BuildChecks {
  private final BuildRun run;
  private final BuildLayout layout;
  private final BuildPlan plan;

  /** By input. */
  private final List<ScanSummary> totals = new ArrayList<>();

  BuildChecks(BuildRun run, BuildLayout layout) throws IOException {
    this.run = run;
    this.layout = layout;
    plan = layout.plan;
    for (int input = 0; input < plan.inputs(); input++) {
      totals.add(run.total(input));
    }
  }

  private Rivals.Seen seen(int input) {
    return new Rivals.Seen(
        plan.input(input, layout.wiring).options(),
        layout.shapes().get(input),
        totals.get(input).sightings(),
        plan.table(input).spec().zone() != null);
  }

  private WholeLog log(int input) {
    return new WholeLog(
        run.storage(),
        plan.input(input, layout.wiring),
        run.manifest().files(input),
        layout.shapes().get(input),
        totals.get(input));
  }

  private Optional<String> numbers(int input) {
    return TwoReadings.ofNumbers(totals.get(input).sightings(), OptionText.BUILD);
  }

  /** While the unit of a time is in doubt, nothing that follows from it is worth saying. */
  private boolean hasKnownTimes(int input) {
    return numbers(0).isEmpty() && numbers(input).isEmpty();
  }

  private List<String> namedZones(int input) {
    return IntStream.concat(IntStream.of(input), IntStream.range(0, plan.inputs()))
        .mapToObj(other -> seen(other).zones())
        .filter(zones -> !zones.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** A history over such rows would be too small, and a missing row would give the outcome away. */
  static void refuseSampledSteps(BuildLayout layout) {
    for (int input = 1; input < layout.plan.inputs(); input++) {
      Step step = layout.plan.steps().get(input - 1);
      if (!step.observed().isWhole()
          && layout.shapes().get(input).lineage().samplings().stream()
              .anyMatch(sampling -> sampling.rate() < 1)) {
        throw layout
            .plan
            .places()
            .refusal(
                step.table().field(),
                step.name()
                    + " has had its negatives sampled, and no weight here makes up for the rows"
                    + " that it lacks. Read the data from before the sampling, or add observed: all"
                    + " if the step needs only the rows that were kept.");
      }
    }
  }

  /** Follows the scans. A day has no need of ends, since it stays open until its logs pass it. */
  Outlook outlook(long now) throws IOException {
    List<Long> ends = new ArrayList<>();
    List<Rivals> rivals = new ArrayList<>();
    long newest = Math.min(totals.get(0).times().to(), plan.bounds().to());
    for (Step step : plan.steps()) {
      int input = ends.size() + 1;
      boolean open =
          step.isLabel() && step.observed().isOpenEnded() && !plan.daily() && hasKnownTimes(input);
      ends.add(
          open && !totals.get(0).times().none()
              ? log(input).end(now, step.window().reach(new TimeSpan(newest, newest)).to())
              : Long.MAX_VALUE);
      rivals.add(Rivals.of(seen(0), seen(input), namedZones(input)));
    }
    return new Outlook(now, ends, rivals);
  }

  /** Follows the match. */
  void refuseFaults() throws IOException {
    TwoReadings doubts = new TwoReadings();
    for (int input = 0; input < plan.inputs(); input++) {
      String field = plan.table(input).field();
      numbers(input).ifPresent(text -> doubts.add(plan.places().text(field, text)));
      atEdges(input).ifPresent(text -> doubts.add(plan.places().text(field, text)));
      for (String text : input == 0 ? List.<String>of() : doubts(input)) {
        doubts.add(plan.places().text(field, text));
      }
    }
    doubts.refuseAny();
    if (!plan.daily()) {
      refuseMissingDays();
    }
  }

  private List<String> doubts(int input) throws IOException {
    List<Doubt> found =
        new ArrayList<>(
            Ways.of(run).broadcast().contains(input - 1)
                ? List.of()
                : run.matched(input - 1).doubts());
    found.removeIf(doubt -> doubt.kind() != Doubt.Kind.STAND_IN && !hasKnownTimes(input));
    Rivals rivals = Outlook.of(run).rivals().get(input - 1);
    TwoReadings.Sides sides =
        new TwoReadings.Sides(
            seen(0),
            seen(input),
            rivals,
            new Origins(run, 0)::where,
            new Origins(run, input)::where,
            OptionText.BUILD);
    List<String> texts = new ArrayList<>(Doubt.firsts(found).stream().map(sides::text).toList());
    Step step = plan.steps().get(input - 1);
    // With bounds the zone decides which rows are read at all, so no search can show that it is
    // idle.
    if (!rivals.zones().isEmpty()
        && found.stream().noneMatch(doubt -> doubt.kind() == Doubt.Kind.ZONE)
        && (!plan.bounds().equals(TimeSpan.ALL)
            || rivals.censorOtherwise(
                totals.get(0).sightings().days().values(),
                time -> !step.isLabel() || step.observed().stated() || !step.censors(time)))) {
      texts.add(
          TwoReadings.ofZones(
              seen(rivals.naiveLeader() ? 0 : input), rivals.zones(), OptionText.BUILD));
    }
    TwoReadings.ofMidnights(seen(input), OptionText.BUILD).ifPresent(texts::add);
    if (sharesRowsUnseen(input)) {
      texts.add(
          "This step reads files of a label under another path, so a row of the leader row's own"
              + " time could be both label and feature. Add strict: true here or on the label.");
    }
    List<Wiring.Part> parts = layout.wiring.keys().get(input - 1);
    for (int at = 0; at < parts.size(); at++) {
      if (parts.get(at).step() == Wiring.LEADER) {
        KeySpellings.KeyColumn ours = column(0, parts.get(at).column());
        KeySpellings.KeyColumn theirs = column(input, plan.steps().get(input - 1).key().get(at));
        KeySpellings.TypeText type = (column, name) -> "type: {" + column + ": " + name + "}";
        texts.addAll(KeySpellings.of(run.storage(), theirs, ours, type));
        texts.addAll(KeySpellings.of(run.storage(), ours, theirs, type));
      }
    }
    return texts;
  }

  /** Where the paths show it as they are written, the file has settled that already. */
  private boolean sharesRowsUnseen(int input) {
    Step step = plan.steps().get(input - 1);
    if (step.kind() != Step.Kind.LATEST
        || !step.window().withEnd()
        || !step.window().delay().equals(Span.ZERO)
        || StepReader.sharesLabel(step, plan.steps())) {
      return false;
    }
    Set<Path> own = realFiles(input).collect(Collectors.toSet());
    return IntStream.range(1, plan.inputs())
        .filter(
            other ->
                plan.steps().get(other - 1).isLabel()
                    && plan.steps().get(other - 1).window().withStart())
        .anyMatch(other -> realFiles(other).anyMatch(own::contains));
  }

  private Stream<Path> realFiles(int input) {
    return run.manifest().files(input).stream().map(InputFile::toPath).map(Storage::real);
  }

  private KeySpellings.KeyColumn column(int input, String name) {
    return new KeySpellings.KeyColumn(
        plan.table(input).spec(),
        layout.shapes().get(input),
        run.manifest().files(input),
        totals.get(input).sightings(),
        name);
  }

  private void refuseMissingDays() throws IOException {
    List<TimeSpan> kept = plan.keptTimes(totals.get(0).sightings().days().values());
    List<String> refusals = new ArrayList<>();
    for (int input = 1; input < plan.inputs(); input++) {
      Step step = plan.steps().get(input - 1);
      SortedSet<Long> missing =
          step.kind() == Step.Kind.LOOKUP
              ? new TreeSet<>()
              : log(input).missing(step.observed(), step.neededDays().of(kept), step.isLabel());
      if (!missing.isEmpty()) {
        refusals.add(
            plan.places()
                .text(
                    step.table().field(),
                    WholeLog.lacks(step.name(), missing, step.observed(), OptionText.BUILD)));
      }
    }
    if (!refusals.isEmpty()) {
      throw badInput("%s", String.join(" ", refusals));
    }
  }

  /** Follows the writing, which has then written nothing. */
  void refuseIfAllCensored() throws IOException {
    long censored = 0;
    for (LeaderRange.Counts rows : run.leaderCounts()) {
      if (rows.kept() > 0) {
        return;
      }
      censored += rows.censored();
    }
    long oldest = Math.max(totals.get(0).times().from(), plan.bounds().from());
    for (Step step : censored == 0 ? List.<Step>of() : plan.steps()) {
      if (step.censors(oldest)) {
        throw plan.places()
            .refusal(
                step.table().field(),
                WholeLog.censorsAll(step.name(), step.observed().span(), OptionText.BUILD));
      }
    }
  }

  /** The search sees only the rows that are kept, so it cannot show that another would be. */
  private Optional<String> atEdges(int input) throws IOException {
    Sightings seen = totals.get(input).sightings();
    List<LongPredicate> edges = new ArrayList<>(plan.reach(input, layout.wiring).edges());
    if (input == 0) {
      edges.addAll(plan.bounds().edges());
      for (Step step : plan.steps()) {
        edges.add(time -> plan.bounds().contains(time) && step.censors(time));
      }
      return TwoReadings.ofEdges("the leader", seen, edges, OptionText.BUILD);
    }
    String name = plan.steps().get(input - 1).name();
    List<Long> ends = Outlook.of(run).ends();
    LongFunction<List<TimeSpan>> kept =
        end -> {
          List<Long> others = new ArrayList<>(ends);
          others.set(input - 1, end);
          return run.manifest()
              .plan()
              .ending(others)
              .keptTimes(totals.get(0).sightings().days().values());
        };
    return TwoReadings.ofEdges(name, seen, edges, OptionText.BUILD)
        .or(() -> TwoReadings.ofEnd(name, seen, ends.get(input - 1), kept, OptionText.BUILD));
  }
}
