package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Format;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.InputShapes;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Both sides as a planner finds them: their tables, the layout that follows, and what it warns of.
 */
record Inputs(Map<Side, Table> tables, Layout layout, List<String> warnings) {
  /** A side with no content takes the other side's format. */
  static Inputs of(Storage storage, JoinPlan plan, Map<Side, Table> tables) throws IOException {
    List<String> warnings = new ArrayList<>();
    List<Map.Entry<Table, Reading>> own = new ArrayList<>();
    List<ColumnNames> names = new ArrayList<>();
    for (Input input : plan.inputs()) {
      Table table = requireNonNull(tables.get(input.side()));
      InputShapes shapes = new InputShapes(storage, input);
      if (table.shape() != null) {
        shapes.checkFirstRows(table).ifPresent(warnings::add);
        names.add(shapes.names(table));
      }
      if (!input.isPeer()) {
        own.add(Map.entry(table, new KeyReader(input).reading(null)));
      }
    }
    ColumnNames.checkShared(storage, own);
    checkTime(plan, names);
    Shape leader =
        withLineage(
            storage, plan.input(Side.LEADER), requireNonNull(tables.get(Side.LEADER)), warnings);
    Shape follower =
        withLineage(
            storage,
            plan.input(Side.FOLLOWER),
            requireNonNull(tables.get(Side.FOLLOWER)),
            warnings);
    Shape empty =
        new Shape(
            leader != null
                ? leader.format()
                : follower != null ? follower.format() : Format.TFRECORD,
            List.of());
    return new Inputs(
        tables,
        new Layout(requireNonNullElse(leader, empty), requireNonNullElse(follower, empty)),
        warnings);
  }

  /** Where a time only names blocks, one side may lack it, but not both. */
  private static void checkTime(JoinPlan plan, List<ColumnNames> sides) throws IOException {
    InputOptions.Time time = plan.options(Side.FOLLOWER).time();
    List<String> column = List.of(time.column());
    if (sides.size() == 2
        && time.use() == InputOptions.TimeUse.OPTIONAL
        && !time.column().equals(InputOptions.USUAL_TIME)
        && sides.get(1).statesColumns()
        && !sides.get(0).missing(column).isEmpty()) {
      sides.get(1).check(column, Side.FOLLOWER.flag("time"));
    }
  }

  List<InputFile> files(Side side) {
    return requireNonNull(tables.get(side)).files();
  }

  private static @Nullable Shape withLineage(
      Storage storage, Input input, Table table, List<String> warnings) throws IOException {
    Provenance found = Provenance.of(storage, table.files());
    warnings.addAll(found.warnings());
    Shape shape = table.shape();
    // Of a source only the first file is known.
    return shape == null
        ? null
        : shape.with(
            input.origin() instanceof Origin.Source
                ? found.lineage().amongOthers()
                : found.lineage());
  }
}
