package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.rows.Span;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says what one step does with the rows of its input that have a leader row's key. */
final class StepExplainer {
  private static final int NEIGHBOURS = 2;
  private static final int MAX_TAKEN = 10;

  /** The row whose columns were taken, if there is one. */
  InputSearch.@Nullable Found taken;

  private final Step step;
  private final boolean mayLabelItself;
  private final InputSearch.Found leader;
  private final List<InputSearch.Found> rows;
  private final @Nullable List<InputSearch.Found> rivals;

  /**
   * The rows are in the order of time.
   *
   * @param rivals for a label, all leader rows of that key in that order; null where they are not
   *     known
   */
  StepExplainer(
      Step step,
      boolean mayLabelItself,
      InputSearch.Found leader,
      List<InputSearch.Found> rows,
      @Nullable List<InputSearch.Found> rivals) {
    this.step = step;
    this.mayLabelItself = mayLabelItself;
    this.leader = leader;
    this.rows = rows;
    this.rivals = rivals;
    List<InputSearch.Found> fitting = rows.stream().filter(row -> whyNot(row) == null).toList();
    boolean last = step.kind() == Step.Kind.LATEST || step.duplicates() == Rule.Duplicates.LAST;
    taken =
        fitting.isEmpty() || step.kind() == Step.Kind.HISTORY
            ? null
            : fitting.get(last ? fitting.size() - 1 : 0);
  }

  private @Nullable String whyNot(InputSearch.Found row) {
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
    InputSearch.Found owner =
        rivals == null || step.credit() == Step.Credit.ALL
            ? leader
            : rivals.stream()
                .filter(
                    rival ->
                        rival.passes()
                            && !(mayLabelItself && rival.isSameRow(row))
                            && !window.startsAfter(
                                rival.micros(), rival.nanos(), row.micros(), row.nanos()))
                .reduce(leader, (earlier, later) -> later);
    return owner.file().equals(leader.file()) && owner.row() == leader.row()
        ? null
        : "credited to the later leader row " + owner.file() + ", row " + owner.row();
  }

  private String fate(InputSearch.Found row) {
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
          rivals == null && step.credit() != Step.Credit.ALL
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
