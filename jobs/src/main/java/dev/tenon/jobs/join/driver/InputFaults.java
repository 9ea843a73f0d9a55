package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.rows.Note;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The faults that show only over many rows of a side. */
public final class InputFaults {
  private InputFaults() {}

  /** The layout has been surveyed, and the summary is of all that has been read of the side. */
  public static void refuse(
      Storage storage, JoinPlan plan, Layout layout, Side side, ScanSummary read)
      throws IOException {

    Note own = read.note(Note.Kind.OWN_MARK).orElse(null);
    if (own != null
        && (read.note(Note.Kind.MARK_NOT_ONE).isPresent()
            || Provenance.of(storage, List.of(storage.describe(Path.of(own.file()))))
                .lineage()
                .marks()
                .stream()
                .noneMatch(own.column()::equalsIgnoreCase))) {
      throw badInput(
          "%s has a column '%s' of its own, which the mark of a match would replace; give the mark"
              + " another name with --mark NAME.",
          own.file(), own.column());
    }
    new Conversions(plan, layout).judge(side, read.notes());
  }
}
