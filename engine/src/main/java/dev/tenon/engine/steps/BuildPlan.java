package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Places;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.KeyExclusions;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.DayRows;
import dev.tenon.engine.time.NeededDays;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.sql.SqlCondition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A build: which rows it gives, and how it is run. Its inputs are numbered with the leader as 0,
 * and then step by step.
 *
 * @param bounds the times of the leader rows that are kept
 * @param daily whether each day gets a folder of its own
 * @param memory bytes per process; 0 for the worker's own budget
 */
public record BuildPlan(
    Recipe recipe,
    TimeSpan bounds,
    Path out,
    boolean daily,
    boolean keepFinished,
    boolean refresh,
    boolean overwrite,
    List<String> require,
    long memory,
    Places places) {
  /**
   * All that decides the output's bytes, beside the bounds and the input.
   *
   * @param negatives null to keep every row
   * @param excludeKeys the list that holds for every input with its columns
   */
  public record Recipe(
      Step.Table leader,
      List<Step> steps,
      JoinPlan.@Nullable Negatives negatives,
      String weight,
      Format format,
      Compression compression,
      int blockRows,
      String zone,
      @Nullable String excludeKeys) {
    /**
     * Whether the columns of the two mean the same. Who is excluded, and how far a log was
     * observed, decide only which rows there are. Types and dropped columns show in the schema,
     * which is compared by itself.
     */
    public boolean meansTheSame(Recipe other) {
      return meaning().equals(other.meaning());
    }

    private Recipe meaning() {
      List<String> keys =
          steps.stream()
              .flatMap(step -> Stream.concat(step.key().stream(), step.leaderKey().stream()))
              .toList();
      UnaryOperator<Step.Table> plain =
          table ->
              table
                  .with("excludeKeys", null)
                  .with("types", typesThatChooseRows(table, keys))
                  .with("drop", null)
                  .with("zone", requireNonNullElse(table.spec().zone(), "UTC"));
      return with(
          plain.apply(leader),
          steps.stream().map(step -> step.meaning(plain.apply(step.table()))).toList(),
          null);
    }

    /**
     * The type of a key, a time or a filter's column decides what matches, and need not show in the
     * schema.
     */
    private static Map<String, String> typesThatChooseRows(Step.Table table, List<String> keys) {
      SqlCondition where = SqlCondition.where(table.spec());
      List<String> choosing = new ArrayList<>(keys);
      choosing.addAll(Stream.ofNullable(table.time()).toList());
      choosing.addAll(where == null ? List.of() : where.columns());
      Map<String, String> types = new HashMap<>(table.spec().types());
      types.keySet().removeIf(name -> choosing.stream().noneMatch(name::equalsIgnoreCase));
      return types;
    }

    private Recipe with(Step.Table first, List<Step> others, @Nullable String list) {
      return new Recipe(
          first, others, negatives, weight, format, compression, blockRows, zone, list);
    }
  }

  /** What becomes of a leader row by its time alone. Each still competes for a label's credit. */
  public enum Fate {
    KEPT,
    OUTSIDE,
    CENSORED
  }

  public List<Step> steps() {
    return recipe.steps();
  }

  public int inputs() {
    return steps().size() + 1;
  }

  public Step.Table table(int input) {
    return input == 0 ? recipe.leader() : steps().get(input - 1).table();
  }

  public String name(int input) {
    return input == 0 ? Side.LEADER.word() : steps().get(input - 1).name();
  }

  public BuildPlan within(TimeSpan other) {
    return new BuildPlan(
        recipe, other, out, daily, keepFinished, refresh, overwrite, require, memory, places);
  }

  /** With more columns dropped, by input. */
  public BuildPlan without(Map<Integer, List<String>> columns) {
    IntFunction<Step.Table> tables =
        input ->
            !columns.containsKey(input)
                ? table(input)
                : table(input)
                    .with(
                        "drop",
                        Stream.concat(
                                table(input).spec().drop().stream(), columns.get(input).stream())
                            .toList());
    return with(
        tables.apply(0),
        number ->
            steps().get(number).with(tables.apply(number + 1), steps().get(number).observed()));
  }

  /** With the time at which each step's log is known to end. */
  public BuildPlan ending(List<Long> ends) {
    return with(
        table(0),
        number ->
            steps()
                .get(number)
                .with(table(number + 1), steps().get(number).observed().until(ends.get(number))));
  }

  private BuildPlan with(Step.Table leader, IntFunction<Step> steps) {
    return new BuildPlan(
        recipe.with(
            leader,
            IntStream.range(0, steps().size()).mapToObj(steps).toList(),
            recipe.excludeKeys()),
        bounds,
        out,
        daily,
        keepFinished,
        refresh,
        overwrite,
        require,
        memory,
        places);
  }

  /**
   * A column is compared with a list of keys in every form that some step gives a column of its
   * name.
   */
  public KeyExclusions exclusions() {
    KeyExclusions all = new KeyExclusions(recipe.excludeKeys(), Map.of());
    for (Step step : steps()) {
      all = all.plus(step.key(), step.keyAs()).plus(step.leaderKey(), step.leaderKeyAs());
    }
    return all;
  }

  /**
   * Whether an input is a label that could have a leader row itself. Under another time column,
   * that row would stand for another event.
   */
  public boolean mayLabelItself(int input) {
    return steps().get(input - 1).isLabel()
        && requireNonNull(table(input).time()).equalsIgnoreCase(table(0).time());
  }

  public Fate fate(long micros) {
    if (!bounds.contains(micros)) {
      return Fate.OUTSIDE;
    }
    for (Step step : steps()) {
      if (step.censors(micros)) {
        return Fate.CENSORED;
      }
    }
    return Fate.KEPT;
  }

  /** Returns the rows whose times let them be kept. */
  public int[] keptRows(long[] micros) {
    TimeSpan span = TimeSpan.of(micros);
    // Under a calendar, an earlier row's window can end a little later.
    long slack =
        steps().stream()
            .flatMap(step -> Stream.of(step.window().after(), step.window().delay()))
            .mapToLong(one -> one.longest() - one.shortest())
            .sum();
    return span.none() || (fate(span.from()) == Fate.KEPT && fate(span.to() + slack) == Fate.KEPT)
        ? Vector.range(0, micros.length)
        : IntStream.range(0, micros.length).filter(row -> fate(micros[row]) == Fate.KEPT).toArray();
  }

  /** For each of these days of the leader that has any, the times of the rows that are kept. */
  public List<TimeSpan> keptTimes(Collection<DayRows> days) {
    long from =
        steps().stream()
            .filter(Step::isLabel)
            .mapToLong(step -> step.observed().span().from())
            .reduce(bounds.from(), Math::max);
    return NeededDays.kept(days, new TimeSpan(from, bounds.to()), time -> fate(time) == Fate.KEPT);
  }

  /** The times at which an input's rows can matter. */
  public TimeSpan reach(int input, Wiring wiring) {
    boolean chained = wiring.chainsLabel(steps());
    LongStream windows =
        steps().stream().filter(Step::isLabel).mapToLong(step -> step.window().after().longest());
    long margin = chained ? windows.sum() : windows.max().orElse(0);
    TimeSpan leaders = bounds.widened(margin, margin);
    return input == 0
        ? leaders
        : table(input).time() == null
            ? TimeSpan.ALL
            : steps().get(input - 1).window().reach(chained ? leaders : bounds);
  }

  /**
   * All steps share the leader's keys, so a UUID of zeros stays one if any step takes it as a key.
   */
  private InputSpec leaderSpec() {
    InputSpec spec = table(0).spec();
    return steps().stream()
            .anyMatch(step -> step.table().spec().notNulls().contains(KeyValues.ZEROS))
        ? spec.with(
            "notNulls",
            Stream.concat(spec.notNulls().stream(), Stream.of(KeyValues.ZEROS)).toList())
        : spec;
  }

  /** For the scan of an input. Each of the leader's key columns is read as a key of its own. */
  public Input input(int number, Wiring wiring) {
    Step.Table table = table(number);
    TimeSpan reach = reach(number, wiring);
    return new Input(
        number == 0 ? Side.LEADER : Side.FOLLOWER,
        table.path(),
        new Origin.Files(table.path()),
        new InputOptions(
            number == 0
                ? wiring.columnsOf(Wiring.LEADER).stream().map(List::of).toList()
                : List.of(steps().get(number - 1).key()),
            number == 0 ? List.of() : steps().get(number - 1).keyAs(),
            table.time() == null
                ? InputOptions.Time.NONE
                : new InputOptions.Time(
                    table.time(),
                    InputOptions.TimeUse.REQUIRED,
                    reach.equals(TimeSpan.ALL) ? null : InputOptions.Limits.of(reach),
                    number == 0 ? null : steps().get(number - 1).dates(),
                    number > 0 && steps().get(number - 1).ownDates(),
                    recipe.zone()),
            number == 0 ? leaderSpec() : table.spec(),
            table.skipInvalid(),
            List.of(),
            null,
            null,
            exclusions()));
  }

  /**
   * The leader's columns that tell its rows apart: those that labels go by, or else the first
   * step's.
   */
  public List<String> rowKey(Wiring wiring) {
    List<String> labels =
        IntStream.range(0, steps().size())
            .filter(step -> steps().get(step).isLabel())
            .boxed()
            .flatMap(step -> wiring.keys().get(step).stream())
            .filter(part -> part.step() == Wiring.LEADER)
            .map(Wiring.Part::column)
            .distinct()
            .toList();
    return labels.isEmpty() ? steps().get(0).leaderKey() : labels;
  }
}
