package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Keeps one schema for all days of a folder, while the inputs gain and lose columns. */
final class DayColumns {
  private DayColumns() {}

  /**
   * With the columns that a finished day has read, in their order, even if the files that had them
   * are gone.
   */
  static BuildLayout after(BuildLayout finished, BuildLayout now) {
    List<Shape> shapes = new ArrayList<>();
    for (Shape shape : now.shapes()) {
      Shape old = finished.shapes().get(shapes.size());
      shapes.add(
          old.format() != shape.format() || old.columns().equals(shape.columns())
              ? shape
              : shape.with(
                  Types.declare(
                      Types.union(
                          old.columns(), shape.columns(), Formats.of(shape.format())::settle),
                      Formats.of(shape.format()),
                      now.plan.table(shapes.size()).spec())));
    }
    return new BuildLayout(now.plan, now.wiring, shapes);
  }

  /** By input, the columns that the output would take now, and a finished day has not. */
  static Map<Integer, List<String>> added(BuildLayout finished, BuildLayout now) {
    Map<Integer, List<String>> added = new TreeMap<>();
    for (int input = 0; input < now.plan.inputs(); input++) {
      List<String> names = new ArrayList<>(sources(now, input));
      names.removeAll(sources(finished, input));
      if (!names.isEmpty() && now.plan.table(input).spec().select().isEmpty()) {
        added.put(input, names);
      }
    }
    return added;
  }

  private static List<String> sources(BuildLayout layout, int input) {
    return layout.taken(input).picks().stream().map(Projection.Pick::source).toList();
  }

  static List<BuildReport.Column> of(BuildRun day) throws IOException {
    return day.read(day.report(), BuildReport.class).columns();
  }

  static List<String> texts(List<BuildReport.Column> columns) {
    return columns.stream().map(column -> column.name() + " as " + column.type()).toList();
  }

  static void refuseOthers(String date, BuildRun day, List<BuildReport.Column> columns)
      throws IOException {
    List<String> theirs = texts(of(day));
    List<String> ours = texts(columns);
    int at = Arrays.mismatch(theirs.toArray(), ours.toArray());
    if (at >= 0) {
      throw badInput(
          "All days have one schema, but %s has %s where other days have %s; settle it with type or"
              + " drop, or redo all days with refresh: true while their input is there.",
          date,
          at < theirs.size() ? theirs.get(at) : "no column",
          at < ours.size() ? ours.get(at) : "no column");
    }
  }
}
