package dev.tenon.jobs.join;

import dev.tenon.api.source.Publication;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.InputShapes;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Rows;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Publications;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fixes the output's formats and columns for a join over sources, from each side's first file with
 * content.
 */
final class SourceLayout {
  private SourceLayout() {}

  /** Returns how to wait, unless the layout is there. */
  static Optional<Pause> fix(JoinAttempt attempt) throws IOException {
    Run run = attempt.run;
    TaskContext context = attempt.context;
    if (run.storage().exists(run.layoutFile())) {
      return Optional.empty();
    }
    JoinPlan plan = run.manifest().plan();
    Map<Side, List<InputFile>> firsts = new EnumMap<>(Side.class);
    Map<Side, Table> tables = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      Publications published = new Publications(context, run.manifest(), side);
      List<InputFile> first = first(run.storage(), plan, side, published, true);
      if (first.isEmpty() && !run.manifest().partitions().stream().allMatch(published::finished)) {
        return Optional.of(
            new Pause("the first rows of " + plan.input(side).label(), published.events, 0));
      }
      first = first.isEmpty() ? first(run.storage(), plan, side, published, false) : first;
      firsts.put(side, first);
      // A side of plain files has been looked at whole.
      tables.put(
          side,
          published.grows()
              ? new InputShapes(run.storage(), plan.input(side)).table(first, published.root())
              : new Table(
                  run.manifest().files(side),
                  first.isEmpty() ? null : run.manifest().layout().shape(side),
                  0));
    }
    Layout layout = Inputs.of(run.storage(), plan, tables).layout();
    List<List<ScanSummary>> surveys = new ArrayList<>();
    for (Map.Entry<Side, List<InputFile>> first : firsts.entrySet()) {
      Side side = first.getKey();
      List<ScanSummary> survey = new ArrayList<>();
      for (InputFile file :
          layout.survey(plan, side) != null ? first.getValue() : List.<InputFile>of()) {
        survey.add(
            new Scanner(
                    run.storage(),
                    plan.input(side),
                    plan.leavesGaps(),
                    layout.shape(side),
                    () -> layout.survey(plan, side),
                    Scanner.Rest.KEPT,
                    0)
                .scan(
                    Scanner.Work.of(0, file, new Spread(1, 0), Long.MIN_VALUE),
                    attempt.newStaging(),
                    context::progress)
                .summary());
      }
      surveys.add(survey);
    }
    Layout surveyed = layout.surveyed(plan, surveys.get(0), surveys.get(1));
    new Conversions(plan, surveyed).refuseColumns();
    run.publish(surveyed, run.layoutFile());
    return Optional.empty();
  }

  /** The first file with a row or, failing that, with a header. */
  private static List<InputFile> first(
      Storage storage, JoinPlan plan, Side side, Publications published, boolean withRow)
      throws IOException {
    for (int number = 0; number < published.size(); ) {
      for (Publication publication : published.from(number)) {
        number++;
        if (publication.path() != null) {
          InputFile file = published.file(storage, publication);
          try (Rows rows =
              RowFiles.open(
                  storage,
                  file.toPath(),
                  new KeyReader(plan.input(side)).reading(null).unfiltered())) {
            if (withRow ? rows.next() : rows.format() != null) {
              return List.of(file);
            }
          }
        }
      }
    }
    return List.of();
  }
}
