package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.InputShapes;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.steps.Wiring;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.ExcludedKeys;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A build's inputs as a planner finds them, before any work.
 *
 * @param tables by input. Each has a shape.
 */
record BuildInputs(List<Table> tables, Wiring wiring, List<String> warnings) {
  /** Refuses the names that the inputs lack, and those that clash. */
  static BuildInputs find(Storage storage, BuildPlan plan) throws IOException {
    BuildInputs found = find(storage, plan, Wiring.direct(plan.steps()));
    if (found.wiring.chainsLabel(plan.steps()) && !plan.bounds().equals(TimeSpan.ALL)) {
      // More rows are within reach than was assumed.
      found = find(storage, plan, found.wiring);
    }
    Output output = new Output(plan.out());
    for (Table table : found.tables) {
      OwnInput.refuse(
          storage,
          table.files(),
          plan.daily() ? List.of(plan.out()) : output.places(storage),
          plan.out());
    }
    found.refuseIdleList(storage, plan);
    // Among finished days a new column is left out, and so may clash. The calendar checks the rest.
    if (!plan.daily() || BuildRun.under(storage, plan.out()).isEmpty()) {
      found.layout(plan).check();
    }
    found.checkFirstRows(storage, plan);
    return found;
  }

  private static BuildInputs find(Storage storage, BuildPlan plan, Wiring assumed) {
    BuildInputs found = new BuildInputs(new ArrayList<>(), assumed, new ArrayList<>());
    for (int number = 0; number < plan.inputs(); number++) {
      int input = number;
      Listing listing =
          plan.places().at(plan.table(input).field() + "/input", () -> list(storage, plan, input));
      found.tables.add(
          plan.places()
              .at(plan.table(input).field(), () -> found.table(storage, plan, input, listing)));
    }
    List<List<Wiring.Part>> keys = new ArrayList<>();
    for (Step step : plan.steps()) {
      String field =
          step.table().field() + (step.leaderKey().equals(step.key()) ? "/key" : "/leader-key");
      keys.add(
          step.leaderKey().stream()
              .map(
                  column ->
                      plan.places()
                          .at(field, () -> found.resolve(storage, plan, keys.size(), column))
                          .rewritten(KeySteps.ofColumn(step.leaderKeyAs(), column)))
              .toList());
    }
    return new BuildInputs(found.tables, new Wiring(keys), found.warnings);
  }

  /** A list whose columns no input has is surely misspelt, and would exclude nobody. */
  private void refuseIdleList(Storage storage, BuildPlan plan) {
    String list = plan.recipe().excludeKeys();
    if (list != null
        && tables.stream()
            .allMatch(table -> requireNonNull(table.shape()).excludedByAll().isEmpty())) {
      plan.places()
          .at(
              "exclude-keys",
              () -> {
                names(storage, plan, 0)
                    .check(
                        ExcludedKeys.columnsOf(storage, Listing.of(storage, list).files()),
                        "the header of exclude-keys");
                return list;
              });
    }
  }

  private static Listing list(Storage storage, BuildPlan plan, int input) throws IOException {
    Listing listing = Listing.of(storage, plan.table(input).path());
    if (listing.root() != null
        && Storage.real(plan.out()).startsWith(Storage.real(Path.of(plan.table(input).path())))) {
      throw badInput(
          "The output %s would be mixed with this input; choose another out.", plan.out());
    }
    return listing;
  }

  private Table table(Storage storage, BuildPlan plan, int number, Listing listing)
      throws IOException {
    Input input = plan.input(number, wiring);
    Reading reading = new KeyReader(input).reading(null);
    List<String> time = Stream.ofNullable(plan.table(number).time()).toList();
    Table table =
        Table.of(
            storage,
            listing.files(),
            listing.root(),
            reading,
            Stream.concat(input.options().keys().stream().flatMap(List::stream), time.stream())
                .toList());
    Shape shape = table.shape();
    if (shape == null) {
      // It has no columns, like a format in which each row names its own.
      return new Table(table.files(), new Shape(Format.JSONL, List.of()), table.skipped());
    }
    ColumnNames names = new ColumnNames(storage, table.files(), reading.with(shape));
    names.check(number == 0 ? List.of() : input.options().key(), "key");
    names.check(time, "time");
    ColumnNames.checkShared(storage, List.of(Map.entry(table, reading)));
    Provenance earlier = Provenance.of(storage, table.files());
    warnings.addAll(earlier.warnings());
    Shape all =
        plan.daily() && Formats.of(shape.format()).hasHeader()
            ? AllHeaders.of(storage, table.files(), reading.with(shape)).shape()
            : shape;
    return new Table(table.files(), all.with(earlier.lineage()), table.skipped());
  }

  private ColumnNames names(Storage storage, BuildPlan plan, int input) {
    return new ColumnNames(
        storage,
        tables.get(input).files(),
        new KeyReader(plan.input(input, wiring)).reading(tables.get(input).shape()));
  }

  /** A name means the output's column, if the output has one by then, and else the leader's. */
  private Wiring.Part resolve(Storage storage, BuildPlan plan, int step, String column)
      throws IOException {
    if (!(isChosen(plan, 0, column)
        && names(storage, plan, 0).missing(List.of(column)).isEmpty())) {
      for (int earlier = 0; earlier < step; earlier++) {
        String added = addedAs(storage, plan, earlier, column);
        if (added != null) {
          return new Wiring.Part(earlier, added);
        }
      }
      names(storage, plan, 0).check(List.of(column), "leader-key");
    }
    return new Wiring.Part(Wiring.LEADER, column);
  }

  /** The lists of keys that hold for an input. */
  List<List<InputFile>> lists(int input) {
    return requireNonNull(tables.get(input).shape()).lists();
  }

  private RowFormat format(int input) {
    return Formats.of(requireNonNull(tables.get(input).shape()).format());
  }

  private boolean isChosen(BuildPlan plan, int input, String column) {
    InputSpec spec = plan.table(input).spec();
    return format(input).find(spec.drop(), column) < 0
        && (spec.select().isEmpty() || format(input).find(spec.select(), column) >= 0);
  }

  /** How a step spells the column of this name that it adds, or null if it adds none. */
  private @Nullable String addedAs(Storage storage, BuildPlan plan, int number, String column)
      throws IOException {
    Step step = plan.steps().get(number);
    if (column.equals(step.mark())
        || column.equals(step.count())
        || step.measures().stream()
            .anyMatch(measure -> column.equals(step.prefix() + measure.name()))) {
      return column;
    }
    if (step.addsNone() || step.kind() == Step.Kind.HISTORY || !column.startsWith(step.prefix())) {
      return null;
    }
    int input = number + 1;
    String source = column.substring(step.prefix().length());
    // With no select, a step adds whole columns, and neither its key nor its time.
    boolean leftOut =
        step.table().spec().select().isEmpty()
            && (format(input)
                        .find(
                            Stream.concat(
                                    step.key().stream(), Stream.ofNullable(step.table().time()))
                                .toList(),
                            source)
                    >= 0
                || (source.contains(".")
                    && !requireNonNull(tables.get(input).shape()).names().contains(source)));
    return leftOut
            || !isChosen(plan, input, source)
            || !names(storage, plan, input).missing(List.of(source)).isEmpty()
        ? null
        : step.prefix()
            + format(input).spelling(requireNonNull(tables.get(input).shape()).names(), source);
  }

  BuildLayout layout(BuildPlan plan) {
    return new BuildLayout(
        plan, wiring, tables.stream().map(table -> requireNonNull(table.shape())).toList());
  }

  /** Refuses a first row that is invalid, and times that have two readings. */
  private void checkFirstRows(Storage storage, BuildPlan plan) throws IOException {
    ReadAhead.all(
        IntStream.range(0, plan.inputs())
            .<Callable<Optional<String>>>mapToObj(
                input ->
                    () ->
                        plan.places()
                            .at(
                                plan.table(input).field(),
                                () ->
                                    new InputShapes(storage, plan.input(input, wiring))
                                        .checkFirstRows(tables.get(input))))
            .toList());
  }
}
