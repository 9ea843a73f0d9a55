package dev.tenon.engine.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import java.util.List;
import java.util.stream.Stream;

/** Holds the columns of a join's two sides against what its output can have. */
public record Conversions(JoinPlan plan, Layout layout) {
  /** For a layout that has been surveyed. */
  public void refuseColumns() {
    int count = plan.marked() ? 1 : 0;
    for (Input input : plan.inputs()) {
      RowFormat target = layout.outFormat(plan, input.side());
      List<Projection.Pick> picks =
          input.isPeer() ? List.of() : layout.projection(plan, input.side()).picks();
      count += picks.size();
      if (!input.isPeer()) {
        Conversion.refuseCompression(target, plan.output().compression(target));
        of(input.side()).refuseColumns();
        refuseOwnWeight(input);
      }
      if (picks.isEmpty()
          && layout.format(input.side()).hasSchema()
          && !layout.shape(input.side()).columns().isEmpty()
          && !input.isPeer()
          && !plan.marked()
          && (!plan.output().merge() || input.side() == Side.LEADER)) {
        throw badInput(
            "No column of the %s is left to write; name fewer with --drop.", input.side().word());
      }
    }
    if (plan.output().merge() && count > Survey.MAX_COLUMNS) {
      throw badInput(
          "The output would have %,d columns, and Tenon reads at most %,d; choose some with"
              + " --select, or join without --merge.",
          count, Survey.MAX_COLUMNS);
    }
  }

  private void refuseOwnWeight(Input input) {
    String name = plan.output().weight();
    if (name == null) {
      return;
    }
    Shape shape = layout.shape(input.side());
    RowFormat format = layout.format(input.side());
    if (name.equalsIgnoreCase(plan.mark())
        || (format.find(
                    Projection.of(format, shape, new KeyReader(input).reading(shape)).names(), name)
                >= 0
            && !shape.lineage().weightColumns().contains(name))) {
      throw badInput(
          "The %s has a column '%s' of its own; give the weight another name with --weight-column"
              + " NAME.",
          input.side().word(), name);
    }
  }

  private Conversion of(Side side) {
    return new Conversion(
        layout.outFormat(plan, side),
        side.word(),
        side.pick("--drop", "--follower-drop"),
        layout.projection(plan, side).picks(),
        layout.converts(plan, side));
  }

  /** Returns the warnings, or throws the refusal. */
  public List<String> judge(Side side, List<Note> notes) {
    return Stream.concat(
            Conversion.leftOut(
                layout.outFormat(plan, side), side.word(), layout.chosen(plan, side)),
            of(side).judge(notes).stream())
        .toList();
  }
}
