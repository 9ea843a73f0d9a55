package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.input.ExcludedKeys;
import dev.tenon.formats.rows.Projection;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A day that the folder holds, beside what its inputs hold now. */
final class FinishedDay {
  final String date;
  final BuildRun run;

  /** The job's, within this day. */
  final BuildPlan plan;

  private final Calendar now;
  private final List<DayRecord.Input> then;
  private final List<DayRecord.Input> fresh;

  FinishedDay(BuildRun run, BuildPlan plan, Calendar now) throws IOException {
    this.run = run;
    this.now = now;
    date = run.date();
    this.plan = plan.within(Calendar.bounds(plan, date));
    then = DayRecord.of(run).inputs();
    fresh = now.recordOf(date).inputs();
  }

  private IntStream inputs() {
    return IntStream.range(0, plan.inputs());
  }

  private boolean isTimed(int input) {
    return plan.table(input).time() != null;
  }

  /** Whether its columns mean something else than the job's would. */
  boolean hasOtherMeaning() {
    return run.manifest().hasEarlierRules()
        || !run.manifest().given().recipe().meansTheSame(plan.recipe())
        || !run.manifest().inputs().wiring().equals(now.inputs().wiring());
  }

  /**
   * Whether a label's {@code observed} now starts elsewhere in the day, and so censors other rows.
   */
  boolean censorsOtherwise() {
    List<Step> before = run.manifest().given().steps();
    ToLongFunction<Step> start =
        step -> Math.max(step.observed().span().from(), plan.bounds().from());
    return IntStream.range(0, before.size())
        .filter(step -> before.get(step).isLabel())
        .anyMatch(
            step ->
                start.applyAsLong(before.get(step)) != start.applyAsLong(plan.steps().get(step)));
  }

  /**
   * Says what an input no longer has of the day's rows, if anything. The day may have been built
   * after an earlier loss.
   */
  Optional<String> lack() throws IOException {
    boolean other = hasOtherMeaning();
    for (int input = 0; input < plan.inputs(); input++) {
      Retention.Loss lost = now.lost().get(input);
      Retention.Loss known = other ? Retention.Loss.NONE : then.get(input).loss();
      if (now.touches(plan, input, lost.start())
          && (lost.start().to() > known.start().to() || !now.acceptsLoss(plan, input))) {
        return Optional.of(now.lossText(plan, input));
      }
      for (TimeSpan hole : lost.holes()) {
        if (now.touches(plan, input, hole) && !known.holes().contains(hole)) {
          return Optional.of(
              plan.name(input) + " has lost its rows of " + Calendar.dateOf(plan, hole.from()));
        }
      }
      if (!other
          && then.get(input).print() == null
          && isTimed(input)
          && hasChanged(input)
          && hasFewerRows(input)) {
        return Optional.of(plan.name(input) + " has fewer rows than it had");
      }
    }
    return Optional.empty();
  }

  /** For a day that a release built, which has recorded only its counts. */
  private boolean hasFewerRows(int input) throws IOException {
    BuildReport report = run.read(run.report(), BuildReport.class);
    long rows = requireNonNull(fresh.get(input).beforeLists()).rows();
    if (input == 0) {
      DayRows ofDay = now.prints().get(0).dates().get(LocalDate.parse(date).toEpochDay());
      return Math.min(rows, ofDay == null ? 0 : ofDay.rows())
          < report.leader().written() + report.leader().thinned() + report.leader().censored();
    }
    JoinReport.Counts counts = report.steps().get(input - 1).input();
    return rows < counts.rows() - counts.filtered() - counts.invalid();
  }

  private boolean hasChanged(int input) {
    return then.get(input).print() == null
        ? hasNewList(input)
            || !run.manifest().files(input).equals(now.inputsOf(plan).tables().get(input).files())
        : !Objects.equals(then.get(input).print(), fresh.get(input).print());
  }

  private boolean hasNewList(int input) {
    List<Block.Data> lists = then.get(input).lists();
    return lists == null
        ? !run.manifest().inputs().lists(input).containsAll(now.inputs().lists(input))
        : !lists.containsAll(now.lists().get(input));
  }

  private boolean hasNewOptOut(int input) {
    return hasNewList(input) && hasChanged(input);
  }

  /**
   * A lookup table holds today's values, which are not that day's, so by default only an opt-out
   * from it counts.
   */
  boolean isStale() {
    return inputs()
        .anyMatch(
            input ->
                (isTimed(input) || plan.refresh())
                    ? hasChanged(input)
                    : hasNewOptOut(input) && !followsLeader(input));
  }

  /** The name of a lookup table whose values a redone day would have to take from today. */
  Optional<String> changedLookup() {
    return inputs()
        .filter(input -> !isTimed(input) && !hasOnlyNewLists(input) && hasChanged(input))
        .mapToObj(plan::name)
        .findFirst();
  }

  private boolean hasOnlyNewLists(int input) {
    return Objects.equals(then.get(input).beforeLists(), fresh.get(input).beforeLists());
  }

  /** Whether taking the listed rows out brings the day up to date, but for its lookup tables. */
  boolean needsOnlyPurge() throws IOException {
    return inputs()
            .allMatch(
                input ->
                    !isTimed(input)
                        || !hasChanged(input)
                        || (hasNewList(input) && hasOnlyNewLists(input)))
        && unpurgeable().isEmpty()
        && DayPurge.lackingColumn(run, now.inputs().lists(0)).isEmpty();
  }

  /** Whether an input's lists hold for the leader too, whose rows can be taken out. */
  private boolean followsLeader(int input) {
    return now.lists().get(0).containsAll(now.lists().get(input));
  }

  /**
   * For a day that is kept: whether it may hold rows that are now excluded. It is refused if those
   * cannot be taken out.
   */
  boolean needsPurge(String whyKept) throws IOException {
    Optional<String> step = unpurgeable();
    if (step.isPresent()) {
      throw DayPurge.refusal(
          date,
          "it is kept since "
              + whyKept
              + ", and may have their values from "
              + step.get()
              + " in other rows. Only a list that holds for the leader takes rows out of such a"
              + " day");
    }
    return inputs().anyMatch(this::hasNewOptOut);
  }

  /**
   * The name of a step whose newly excluded rows would stay in the day, although the leader's are
   * taken out.
   */
  private Optional<String> unpurgeable() throws IOException {
    for (int input = 1; input < plan.inputs(); input++) {
      if (hasNewOptOut(input) && (!followsLeader(input) || showsListedColumn(input))) {
        return Optional.of(plan.name(input));
      }
    }
    return Optional.empty();
  }

  /** A step that copies a list's column can name a listed person in someone else's row. */
  private boolean showsListedColumn(int input) throws IOException {
    Step step = plan.steps().get(input - 1);
    List<String> copied =
        step.kind() == Step.Kind.HISTORY
            ? step.measures().stream()
                .filter(measure -> measure.statistic() != Step.Statistic.COUNT)
                .flatMap(measure -> Stream.ofNullable(measure.source()))
                .toList()
            : run.layout().taken(input).picks().stream().map(Projection.Pick::source).toList();
    for (List<InputFile> list : now.inputs().lists(input)) {
      if (ExcludedKeys.columnsOf(run.storage(), list).stream()
          .anyMatch(column -> Projection.rootOf(copied, column) >= 0)) {
        return true;
      }
    }
    return false;
  }
}
