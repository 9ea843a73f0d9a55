package dev.tenon.join.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Survey;
import dev.tenon.records.rows.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What the output's format cannot hold of a side's columns: refused where a value would be wrong,
 * and else warned of.
 */
public record Conversions(JoinPlan plan, Layout layout) {
  /** For a layout that has been surveyed. */
  public void refuseColumns() {
    int count = plan.marked() ? 1 : 0;
    for (Input input : plan.inputs()) {
      RowFormat target = layout.outFormat(plan, input.side());
      List<Projection.Pick> picks =
          input.isPeer() ? List.of() : layout.projection(plan, input.side()).picks();
      count += picks.size();
      if (!input.isPeer() && !target.packsWith(plan.output().compression(target))) {
        throw badInput(
            "%s cannot be written with --compression %s; take gzip or zstd.",
            target.name(), plan.output().compression(target).name().toLowerCase(Locale.ROOT));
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
      for (Projection.Pick pick :
          layout.converts(plan, input.side()) ? picks : List.<Projection.Pick>of()) {
        String refusal = target.refusal(pick.target());
        if (refusal != null) {
          throw badInput(
              "The %s's '%s' is %.200s, and %s; %s, or choose another --out-format.",
              input.side().word(),
              pick.source(),
              Types.name(pick.target()),
              refusal,
              waysOut(input.side(), pick.source()));
        }
      }
    }
    if (plan.output().merge() && count > Survey.MAX_COLUMNS) {
      throw badInput(
          "The output would have %,d columns, and Tenon reads at most %,d; choose some with"
              + " --select, or join without --merge.",
          count, Survey.MAX_COLUMNS);
    }
  }

  private static String waysOut(Side side, String column) {
    return "keep it as text with --type "
        + column
        + "=text, leave it out with "
        + side.pick("--drop", "--follower-drop");
  }

  /** Returns the warnings, or throws the refusal. */
  public List<String> judge(Side side, List<Note> notes) {
    RowFormat target = layout.outFormat(plan, side);
    List<String> warnings = new ArrayList<>();
    for (Projection.Pick pick : layout.projection(plan, side).picks()) {
      String caveat = target.caveat(pick.target());
      if (caveat != null) {
        warnings.add("The " + side.word() + "'s '" + pick.source() + "' " + caveat + ".");
      }
      for (Note note : layout.converts(plan, side) ? notes : List.<Note>of()) {
        boolean concerns =
            note.column().equals(pick.source()) || note.column().startsWith(pick.source() + ".");
        RowFormat.Loss loss =
            !concerns
                ? null
                : target.loss(
                    note.kind(),
                    Column.find(List.of(pick.target().named(pick.source())), note.column())
                        .orElse(pick.target()));
        if (loss != null) {
          String fact =
              note.where()
                  + " is the first to have a value in '"
                  + note.column()
                  + "' that cannot be kept as it is, '"
                  + note.value()
                  + "': "
                  + loss.phrase();
          if (loss.refused()) {
            throw badInput(
                "%s; %s, or choose another --out-format.", fact, waysOut(side, pick.source()));
          }
          warnings.add(
              fact
                  + (note.kind() == Note.Kind.EMPTY_TEXT
                      ? "."
                      : "; --type " + pick.source() + "=text keeps it."));
        }
      }
    }
    return warnings;
  }
}
