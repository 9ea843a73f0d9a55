package dev.tenon.jobs.explain;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.steps.Wiring;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.trainset.BuildRun;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * For the leader rows of a key, which row of each input was taken, and why its neighbours were not.
 * It reads the input again.
 */
public record BuildExplanation(List<String> columns, List<String> key, List<Row> rows)
    implements Explanation {
  private static final int MAX_ROWS = 20;

  public record Row(
      String file, long row, @Nullable String time, String fate, List<Taking> steps) {}

  /**
   * What one step did for one leader row.
   *
   * @param key null where it has none, or where it cannot be worked out here
   * @param rows how many of the input have that key. The candidates are the nearest of them.
   */
  public record Taking(
      String name, String kind, @Nullable List<String> key, int rows, List<Candidate> candidates) {}

  public record Candidate(String file, long row, @Nullable String time, String fate) {}

  /**
   * The columns are among those that steps are keyed on; with none, they are the labels'. It shows
   * the first rows of the key.
   */
  public static BuildExplanation of(List<BuildRun> runs, List<String> columns, List<String> key)
      throws IOException {
    List<Row> rows = new ArrayList<>();
    List<String> named = columns;
    for (BuildRun run : runs) {
      if (!run.isFinished() && runs.size() > 1) {
        continue;
      }
      if (!run.storage().exists(run.layoutFile())) {
        throw badInput(
            "The build in %s has not read its input yet; run it again.", run.output().folder());
      }
      if (run.manifest().hasEarlierRules()) {
        throw badInput(
            "%s was built by an earlier release's rules for ties and days; build it again to"
                + " explain it.",
            run.output().folder());
      }
      BuildLayout bounded = run.layout();
      BuildLayout layout =
          new BuildLayout(bounded.plan.within(TimeSpan.ALL), bounded.wiring, bounded.shapes());
      List<String> known = layout.wiring.columnsOf(Wiring.LEADER);
      named = columns.isEmpty() ? layout.plan.rowKey(layout.wiring) : columns;
      if (!known.containsAll(named) || named.size() != key.size()) {
        throw badInput(
            "Give one value for each of %s, or choose among %s with --key.",
            known.containsAll(named) ? named : layout.plan.rowKey(layout.wiring), known);
      }
      BuildRows search = new BuildRows(run, layout);
      List<Integer> places = named.stream().map(known::indexOf).toList();
      List<BuildRows.Found> leaders =
          search
              .find(0, all -> List.of(key, KeyValues.typed(key)).contains(pick(all, places)))
              .stream()
              .filter(leader -> runs.size() == 1 || bounded.plan.bounds().contains(leader.micros()))
              .limit(MAX_ROWS - rows.size())
              .toList();
      if (!leaders.isEmpty()) {
        rows.addAll(explain(search, bounded.plan, leaders));
      }
    }
    return new BuildExplanation(named, key, rows);
  }

  private static List<String> pick(List<String> all, List<Integer> places) {
    return places.stream().map(all::get).toList();
  }

  static @Nullable String time(BuildRows.Found row) {
    return row.micros() == Times.NONE ? null : Times.text(row.micros());
  }

  private static List<Row> explain(BuildRows search, BuildPlan plan, List<BuildRows.Found> leaders)
      throws IOException {
    BuildLayout layout = search.layout();
    List<String> known = layout.wiring.columnsOf(Wiring.LEADER);
    // For each leader row: the values that keys can be made of, and what the steps have done.
    List<Map<Wiring.Part, String>> values = new ArrayList<>();
    List<List<Taking>> takings = new ArrayList<>();
    for (BuildRows.Found leader : leaders) {
      values.add(
          new HashMap<>(
              IntStream.range(0, known.size())
                  .boxed()
                  .collect(
                      Collectors.toMap(
                          at -> new Wiring.Part(Wiring.LEADER, known.get(at)),
                          leader.key()::get))));
      takings.add(new ArrayList<>());
    }
    boolean[] marked = new boolean[leaders.size()];
    for (int number = 0; number < plan.steps().size(); number++) {
      Step step = plan.steps().get(number);
      List<Wiring.Part> parts = layout.wiring.keys().get(number);
      List<KeySteps> steps = parts.stream().map(part -> new KeySteps(part.keyAs())).toList();
      UnaryOperator<List<String>> rewritten =
          key ->
              IntStream.range(0, key.size())
                  .mapToObj(at -> steps.get(at).apply(key.get(at)))
                  .toList();
      List<List<String>> keys =
          values.stream()
              .map(
                  own ->
                      rewritten.apply(
                          parts.stream()
                              .map(part -> own.getOrDefault(part.rewritten(List.of()), ""))
                              .toList()))
              .toList();
      List<BuildRows.Found> found = search.find(number + 1, keys::contains);
      List<Integer> places = parts.stream().map(part -> known.indexOf(part.column())).toList();
      List<BuildRows.Found> rivals =
          step.isLabel() && layout.wiring.wave(number) == 0
              ? search.find(0, all -> keys.contains(rewritten.apply(pick(all, places))))
              : null;
      for (int at = 0; at < leaders.size(); at++) {
        List<String> key = keys.get(at);
        List<BuildRows.Found> own = found.stream().filter(row -> row.key().equals(key)).toList();
        StepExplainer explainer =
            new StepExplainer(
                step,
                plan.mayLabelItself(number + 1),
                leaders.get(at),
                own,
                rivals == null
                    ? null
                    : rivals.stream()
                        .filter(row -> rewritten.apply(pick(row.key(), places)).equals(key))
                        .toList());
        takings
            .get(at)
            .add(
                new Taking(
                    step.name(),
                    step.kind().word(),
                    key.contains("") ? null : key,
                    own.size(),
                    explainer.candidates()));
        if (explainer.taken != null) {
          marked[at] |= step.isLabel();
          note(layout, number, explainer.taken, values.get(at));
        }
      }
    }
    return IntStream.range(0, leaders.size())
        .mapToObj(
            at -> {
              BuildRows.Found leader = leaders.get(at);
              return new Row(
                  leader.file(),
                  leader.row(),
                  time(leader),
                  fate(plan, layout, leader, marked[at]),
                  leader.passes() ? takings.get(at) : List.of());
            })
        .toList();
  }

  private static void note(
      BuildLayout layout, int step, BuildRows.Found taken, Map<Wiring.Part, String> values) {
    List<Column> columns = layout.taken(step + 1).columns();
    for (int at = 0; at < columns.size(); at++) {
      Object value = VectorValues.of(columns.get(at), requireNonNull(taken.taken()).column(at), 0);
      values.put(
          new Wiring.Part(step, columns.get(at).name()),
          Objects.toString(
              new KeyValues(layout.reading(step + 1).spec()).of(value, new Bytes()), ""));
    }
  }

  private static String fate(
      BuildPlan plan, BuildLayout layout, BuildRows.Found leader, boolean marked) {
    Wiring wiring = layout.wiring;
    if (!leader.passes()) {
      return "filtered by where or exclude-keys";
    }
    List<String> parts =
        pick(
            leader.key(),
            plan.rowKey(wiring).stream().map(wiring.columnsOf(Wiring.LEADER)::indexOf).toList());
    JoinPlan.Negatives negatives = plan.recipe().negatives();
    return switch (plan.fate(leader.micros())) {
      case OUTSIDE -> "filtered: it lies outside 'from' and 'to'";
      case CENSORED -> "censored: a window reaches past the end of its log, or outside observed";
      case KEPT ->
          negatives == null
                  || marked
                  || negatives.draws(
                      parts.contains("") ? new Slice() : KeyParts.of(parts),
                      leader.micros(),
                      layout.shapes().get(0))
              ? "written"
              : "thinned: a negative that the sampling left out";
    };
  }
}
