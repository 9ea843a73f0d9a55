package dev.tenon.jobs.explain;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Span;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says what one step does with the rows of its input that have a leader row's key. */
final class StepExplainer {
  private static final int NEIGHBOURS = 2;
  private static final int MAX_TAKEN = 10;

  /** The row whose columns were taken, if there is one. */
  BuildRows.@Nullable Found taken;

  private final Step step;
  private final boolean mayLabelItself;
  private final BuildRows.Found leader;
  private final List<BuildRows.Found> rows;
  private final @Nullable List<BuildRows.Found> rivals;

  /** By row of a label, the leader row that has the credit, as far as that is known. */
  private final IdentityHashMap<BuildRows.Found, BuildRows.Found> owners = new IdentityHashMap<>();

  /**
   * The rows are in the order of time.
   *
   * @param rivals for a label, all leader rows of that key in that order; null where they are not
   *     known
   */
  StepExplainer(
      Step step,
      boolean mayLabelItself,
      BuildRows.Found leader,
      List<BuildRows.Found> rows,
      @Nullable List<BuildRows.Found> rivals) {
    this.step = step;
    this.mayLabelItself = mayLabelItself;
    this.leader = leader;
    this.rows = rows;
    this.rivals = rivals;
    if (rivals != null && step.credit() != StepSpec.Credit.ALL && !rows.isEmpty()) {
      attribute(rivals.stream().filter(BuildRows.Found::passes).toList());
    }
    List<BuildRows.Found> fitting = rows.stream().filter(row -> whyNot(row) == null).toList();
    boolean last = step.kind() == Step.Kind.LATEST || step.duplicates() == Rule.Duplicates.LAST;
    taken =
        fitting.isEmpty() || step.kind() == Step.Kind.HISTORY
            ? null
            : fitting.get(last ? fitting.size() - 1 : 0);
  }

  /**
   * Asks the rule that the build itself has used. A row's place in the index is that in the list.
   */
  private void attribute(List<BuildRows.Found> leaders) {
    Index.Builder builder = new Index.Builder(rows.size(), true);
    builder.add(
        Vector.of(new long[rows.size()]),
        new Moments(
            rows.stream().mapToLong(BuildRows.Found::micros).toArray(),
            rows.stream().mapToLong(BuildRows.Found::nanos).toArray()),
        new Batch(List.of(), rows.size()));
    Index index = builder.finish();
    Attribution rule = new Attribution(index, mayLabelItself);
    for (int number = 0; number < leaders.size(); number++) {
      BuildRows.Found rival = leaders.get(number);
      int first = step.window().firstIn(index, 0, rival.micros(), rival.nanos());
      if (first < rows.size()) {
        rule.offer(first, rival.micros(), rival.nanos(), number, placeOf(rival, index));
      }
    }
    rule.settle();
    for (int place = 0; place < rows.size(); place++) {
      if (rule.owner(place) != Attribution.NOBODY) {
        owners.put(rows.get(place), leaders.get(rule.owner(place)));
      }
    }
  }

  /** Returns the place of the row that is this leader row itself, or -1. */
  private int placeOf(BuildRows.Found rival, Index index) {
    return IntStream.range(index.firstFrom(0, rival.micros(), rival.nanos()), rows.size())
        .takeWhile(place -> mayLabelItself && rows.get(place).compareTime(rival) == 0)
        .filter(place -> rows.get(place).isSameRow(rival))
        .findFirst()
        .orElse(-1);
  }

  private @Nullable String whyNot(BuildRows.Found row) {
    if (!row.passes()) {
      return "filtered by where or exclude-keys";
    }
    if (step.kind() == Step.Kind.LOOKUP) {
      return null;
    }
    if (mayLabelItself && row.isSameRow(leader)) {
      return "it is the leader row itself";
    }
    TimeWindow window = step.window();
    if (window.startsAfter(leader.micros(), leader.nanos(), row.micros(), row.nanos())) {
      return step.isLabel()
          ? (row.compareTime(leader) == 0
              ? "at the leader row's own time"
              : "before the leader row")
          : step.kind() == Step.Kind.LATEST ? "older than max-age" : "before the longest window";
    }
    if (window.endsBefore(leader.micros(), leader.nanos(), row.micros(), row.nanos())) {
      return step.isLabel()
          ? "after the window"
          : row.compareTime(leader) > 0
              ? "in the leader row's future"
              : !window.delay().equals(Span.ZERO)
                  ? "not known yet, by the delay"
                  : "at the leader row's own time";
    }
    BuildRows.Found owner = owners.getOrDefault(row, leader);

    return owner.file().equals(leader.file()) && owner.row() == leader.row()
        ? null
        : "credited to the later leader row " + owner.file() + ", row " + owner.row();
  }

  private String fate(BuildRows.Found row) {
    String why = whyNot(row);
    if (why != null) {
      return "not taken: " + why;
    }
    boolean isTaken = row.equals(taken);
    return switch (step.kind()) {
      case LOOKUP -> isTaken ? "taken" : "not taken: duplicates chose another";
      case LATEST ->
          isTaken
              ? "taken"
              : row.compareTime(requireNonNull(taken)) == 0
                  ? "not taken: a later row of the input has the same time"
                  : "not taken: a newer row is known";
      case HISTORY ->
          "counts in "
              + step.measures().stream()
                  .filter(
                      measure ->
                          TimeWindow.compare(
                                  row.micros(),
                                  row.nanos(),
                                  measure
                                      .window()
                                      .before(
                                          step.window().end(leader.micros()), step.window().zone()),
                                  leader.nanos())
                              >= 0)
                  .map(Step.Measure::name)
                  .collect(Collectors.joining(", "));
      case LABEL ->
          rivals == null && step.credit() != StepSpec.Credit.ALL
              ? "in the window; a later leader row may have the credit, which is not shown for a"
                  + " key from another step"
              : isTaken ? "credited, and taken as the earliest" : "credited too";
    };
  }

  /** The rows that count, up to a limit, and their neighbours in time. */
  List<BuildExplanation.Candidate> candidates() {
    int[] counting =
        IntStream.range(0, rows.size())
            .filter(
                at ->
                    (step.isLabel() || step.kind() == Step.Kind.HISTORY)
                        ? whyNot(rows.get(at)) == null
                        : rows.get(at).equals(taken))
            .toArray();
    int near =
        (int)
            rows.stream()
                .filter(row -> row.micros() < leader.micros() && step.kind() != Step.Kind.LOOKUP)
                .count();
    int from = counting.length == 0 ? near : counting[0];
    int to = counting.length == 0 ? near : counting[counting.length - 1] + 1;
    return IntStream.range(Math.max(0, from - NEIGHBOURS), Math.min(rows.size(), to + NEIGHBOURS))
        .filter(at -> at < from + MAX_TAKEN / 2 || at >= to - MAX_TAKEN / 2)
        .mapToObj(rows::get)
        .map(
            row ->
                new BuildExplanation.Candidate(
                    row.file(), row.row(), BuildExplanation.time(row), fate(row)))
        .toList();
  }
}
