package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversion;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.convert.Weigher;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.FolderColumns;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The output's columns, as they follow from the shapes of the inputs. */
public final class BuildLayout {
  /** Every step's values are typed columns, as this format has them. */
  static final RowFormat TYPED = Formats.of(Format.PARQUET);

  private static final long BLOCK_BYTES = 64 << 20;

  public final BuildPlan plan;
  public final Wiring wiring;
  private final List<Shape> shapes;
  private final RowFormat target;

  /** The shapes are by input. */
  public BuildLayout(BuildPlan plan, Wiring wiring, List<Shape> shapes) {
    this.plan = plan;
    this.wiring = wiring;
    this.shapes = shapes;
    target = Formats.of(plan.recipe().format());
  }

  public List<Shape> shapes() {
    return shapes;
  }

  private RowFormat format(int input) {
    return Formats.of(shapes.get(input).format());
  }

  public boolean isColumnar(int input) {
    return format(input).isColumnar();
  }

  public Reading reading(int input) {
    return new KeyReader(plan.input(input, wiring)).reading(shapes.get(input));
  }

  /** An empty survey of an input's values, or null where its files have said all. */
  public @Nullable Survey survey(int input) {
    return format(input).isColumnar() && target.isColumnar()
        ? null
        : new Survey(format(input), reading(input), true).needingNumbers(calculated(input));
  }

  /** The columns that a history sums or compares, but for its time, which may be text. */
  private List<String> calculated(int input) {
    return input == 0
        ? List.of()
        : plan.steps().get(input - 1).measures().stream()
            .filter(
                measure ->
                    measure.statistic() != Step.Statistic.COUNT
                        && measure.statistic() != Step.Statistic.LAST)
            .flatMap(measure -> Stream.ofNullable(measure.source()))
            .filter(source -> !source.equalsIgnoreCase(plan.table(input).time()))
            .toList();
  }

  /** With what the scans of each input have found. */
  public BuildLayout surveyed(List<List<ScanSummary>> scans) {
    return new BuildLayout(
        plan,
        wiring,
        IntStream.range(0, shapes.size())
            .mapToObj(
                input ->
                    ScanSummary.surveyed(
                        shapes.get(input),
                        reading(input),
                        scans.get(input),
                        keyColumns(input).stream()
                            .filter(key -> !holdsIntegers(key, scans.get(input)))
                            .toList(),
                        List.of()))
            .toList());
  }

  /** An integer equals its text as a key, so only keys such as 007 or 1.10 must stay text. */
  private static boolean holdsIntegers(String column, List<ScanSummary> scans) {
    return scans.stream()
        .flatMap(scan -> scan.columns().stream())
        .filter(seen -> seen.name().equalsIgnoreCase(column) && seen.type() != Column.Type.NONE)
        .map(Column::type)
        .distinct()
        .toList()
        .equals(List.of(Column.Type.INT64));
  }

  List<String> spelled(int input, Stream<String> names) {
    return names.map(name -> format(input).spelling(shapes.get(input).names(), name)).toList();
  }

  /** The columns of an input that are matched, be it by a later step. */
  List<String> keyColumns(int input) {
    if (input == 0) {
      return spelled(0, wiring.columnsOf(Wiring.LEADER).stream());
    }
    Step step = plan.steps().get(input - 1);
    return spelled(
        input,
        Stream.concat(
            step.key().stream(),
            wiring.columnsOf(input - 1).stream()
                .filter(name -> !name.equals(step.mark()) && !name.equals(step.count()))
                .map(name -> name.substring(step.prefix().length()))
                .flatMap(
                    name ->
                        step.kind() != Step.Kind.HISTORY
                            ? Stream.of(name)
                            : step.measures().stream()
                                .filter(
                                    measure ->
                                        measure.name().equals(name)
                                            && measure.statistic() == Step.Statistic.LAST)
                                .flatMap(measure -> Stream.ofNullable(measure.source())))));
  }

  Projection chosen(int input) {
    boolean measured = input > 0 && plan.steps().get(input - 1).kind() == Step.Kind.HISTORY;
    List<String> keys = keyColumns(input);
    List<String> declared = spelled(input, plan.table(input).spec().types().keySet().stream());
    return Projection.of(format(input), shapes.get(input), reading(input))
        .map(
            pick ->
                new Projection.Pick(
                    pick.column(),
                    pick.source(),
                    // From CSV to CSV, cells go as they are.
                    target.hasHeader()
                            && format(input).hasHeader()
                            && !measured
                            && !declared.contains(pick.source())
                        ? new Column(pick.source(), Column.Type.NONE)
                        : pick.target(),
                    keys.contains(pick.source()) || target.name() == Format.TFRECORD));
  }

  /** The columns that are taken from an input's rows. */
  public Projection taken(int input) {
    return wanted(input).fittedTo(target);
  }

  private Projection wanted(int input) {
    Projection chosen = chosen(input);
    if (input == 0) {
      FolderColumns folders = shapes.get(0).folders();
      List<String> replaced = new ArrayList<>();
      if (weighs() && shapes.get(0).lineage().weightColumns().contains(plan.recipe().weight())) {
        replaced.add(plan.recipe().weight());
      }
      if (plan.daily() && folders != null && folders.names().contains(BlockFolder.DAY_COLUMN)) {
        replaced.add(BlockFolder.DAY_COLUMN);
      }
      return chosen.without(replaced);
    }
    Step step = plan.steps().get(input - 1);
    List<String> left =
        step.addsNone()
            ? chosen.names()
            : step.table().spec().select().isEmpty()
                ? spelled(
                    input,
                    Stream.concat(step.key().stream(), Stream.ofNullable(step.table().time())))
                : List.of();
    return chosen
        .without(left)
        .map(pick -> pick.as(TYPED.nullable(pick.target()).named(step.prefix() + pick.source())));
  }

  /** The place among the taken columns of what a history measures, or -1 for a count of rows. */
  int sourceOf(int step, Step.Measure measure) {
    return measure.source() == null
        ? -1
        : format(step + 1)
            .find(
                taken(step + 1).picks().stream().map(Projection.Pick::source).toList(),
                measure.source());
  }

  boolean measuresTime(int step, Step.Measure measure) {
    return measure.source() != null
        && format(step + 1)
                .find(List.of(measure.source()), requireNonNull(plan.table(step + 1).time()))
            >= 0;
  }

  /** The columns of a step's answer. */
  public List<Column> added(int number) {
    Step step = plan.steps().get(number);
    List<Column> taken = taken(number + 1).columns();
    return switch (step.kind()) {
      case LOOKUP, LATEST -> taken;
      case LABEL ->
          Stream.of(
                  Stream.of(Composer.markColumn(step.mark())),
                  taken.stream(),
                  Stream.ofNullable(step.count()).map(name -> new Column(name, Column.Type.INT64)))
              .flatMap(part -> part)
              .toList();
      case HISTORY ->
          step.measures().stream()
              .map(
                  measure ->
                      plan.places()
                          .at(
                              step.table().field() + "/columns/" + measure.name(),
                              () ->
                                  Statistics.result(
                                          measure,
                                          measure.source() == null
                                              ? null
                                              : taken.get(sourceOf(number, measure)),
                                          measuresTime(number, measure))
                                      .named(step.prefix() + measure.name())))
              .toList();
    };
  }

  /** A step's answer where it has found nothing. */
  Batch absent(int number) {
    Step step = plan.steps().get(number);
    List<Column> columns = added(number);
    List<@Nullable Object> values = new ArrayList<>();
    Cast cast = new Cast(InputSpec.USUAL);
    for (int at = 0; at < columns.size(); at++) {
      boolean zero =
          step.isLabel()
              ? at == 0 || (step.count() != null && at == columns.size() - 1)
              : step.kind() == Step.Kind.HISTORY
                  && step.measures().get(at).statistic().compareTo(Step.Statistic.SUM) <= 0;
      values.add(zero ? cast.to(columns.get(at), 0L) : null);
    }
    return ColumnsBuilder.row(columns, values);
  }

  boolean weighs() {
    return plan.recipe().negatives() != null;
  }

  /** For the leader's rows, by those of its marks and weights that were chosen. */
  Weigher weigher() {
    return new Weigher(shapes.get(0).with(chosen(0).lineage(null)));
  }

  public List<Column> columns() {
    List<Column> columns = new ArrayList<>(taken(0).columns());
    IntStream.range(0, plan.steps().size()).forEach(step -> columns.addAll(added(step)));
    if (weighs()) {
      columns.add(Weigher.column(plan.recipe().weight()));
    }
    return columns;
  }

  public BlockWriter.Settings blockSettings() {
    return new BlockWriter.Settings(
        List.of(new DataFile.Form(target, columns(), plan.recipe().compression())),
        false,
        false,
        plan.recipe().blockRows(),
        BLOCK_BYTES);
  }

  /**
   * Refuses names that clash, and columns that cannot be matched, measured or written, as far as
   * the shapes are known.
   */
  public void check() {
    Map<String, String> owners = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (plan.daily()) {
      owners.put(BlockFolder.DAY_COLUMN, "the day's folder");
    }
    if (weighs()) {
      owners.put(plan.recipe().weight(), "the sampling (weight-column names it)");
    }
    for (int input = 0; input < plan.inputs(); input++) {
      String field = plan.table(input).field();
      String owner = input == 0 ? "the leader" : plan.name(input);
      for (Column column : input == 0 ? taken(0).columns() : added(input - 1)) {
        String other = owners.put(column.name(), owner);
        if (other != null) {
          throw plan.places()
              .refusal(
                  field,
                  "'"
                      + column.name()
                      + "' would come from both "
                      + other
                      + " and "
                      + owner
                      + "; "
                      + (input == 0
                          ? "leave it out with select or drop."
                          : "give the step a prefix, choose its columns with select, or name a"
                              + " label's own with mark."));
        }
        if (input > 0
            && wiring.columnsOf(input - 1).contains(column.name())
            && column.type().isNested()) {
          throw plan.places()
              .refusal(
                  field,
                  "'"
                      + column.name()
                      + "' is "
                      + Types.name(column)
                      + ", which cannot be a later step's key.");
        }
      }
      conversions(input)
          .forEach(
              conversion ->
                  plan.places()
                      .at(
                          field,
                          () -> {
                            conversion.refuseColumns();
                            return field;
                          }));
    }
    if (owners.size() > Survey.MAX_COLUMNS) {
      throw badInput(
          "The output would have %,d columns, and Tenon reads at most %,d; choose some with"
              + " select.",
          owners.size(), Survey.MAX_COLUMNS);
    }
  }

  private Stream<Conversion> conversions(int input) {
    List<Projection.Pick> picks = taken(input).picks();
    return Stream.of(TYPED, target)
        .distinct()
        .map(to -> new Conversion(to, plan.name(input), "drop", picks, !to.equals(format(input))));
  }

  /** Returns the warnings about values that the output cannot hold, or throws the refusal. */
  public List<String> judge(int input, List<Note> notes) {
    return Stream.concat(
            Conversion.leftOut(target, plan.name(input), wanted(input)),
            conversions(input).flatMap(conversion -> conversion.judge(notes).stream()))
        .distinct()
        .toList();
  }

  public Lineage lineage() {
    return new BuildLineage(this).lineage();
  }
}
