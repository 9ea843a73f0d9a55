package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.source.Publication;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.jobs.join.driver.Attempt;
import dev.tenon.jobs.join.driver.Publications;
import dev.tenon.jobs.join.driver.Wait;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.scan.Scanner;
import dev.tenon.join.scan.Spread;
import dev.tenon.join.write.Layout;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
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
  static Optional<Wait> fix(Attempt attempt) throws IOException {
    Run run = attempt.run;
    TaskContext context = attempt.context;
    if (run.storage().exists(run.layoutFile())) {
      return Optional.empty();
    }
    JoinPlan plan = run.manifest().plan();
    Map<Side, List<InputFile>> firsts = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      Publications published = new Publications(context, run.manifest(), side);
      List<InputFile> first = first(run.storage(), plan, side, published, true);
      if (first.isEmpty() && !run.manifest().partitions().stream().allMatch(published::finished)) {
        return Optional.of(
            new Wait("the first rows of " + plan.input(side).label(), published.events, 0));
      }
      firsts.put(
          side, first.isEmpty() ? first(run.storage(), plan, side, published, false) : first);
    }
    Layout layout =
        InputPlan.layout(
            run.storage(),
            plan,
            requireNonNull(firsts.get(Side.LEADER)),
            requireNonNull(firsts.get(Side.FOLLOWER)));
    List<List<ScanSummary>> surveys = new ArrayList<>();
    for (Map.Entry<Side, List<InputFile>> first : firsts.entrySet()) {
      Side side = first.getKey();
      List<ScanSummary> survey = new ArrayList<>();
      for (InputFile file :
          layout.needsSurvey(plan, side) ? first.getValue() : List.<InputFile>of()) {
        survey.add(
            new Scanner(run.storage(), plan, side, layout.shape(side), true, 0)
                .scan(
                    Scanner.Work.of(0, file, new Spread(1, 0), Long.MIN_VALUE),
                    attempt.newStaging(),
                    context::progress)
                .summary());
      }
      surveys.add(survey);
    }
    run.publish(layout.surveyed(plan, surveys.get(0), surveys.get(1)), run.layoutFile());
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
          try (Rows rows = new KeyReader(plan.input(side)).open(storage, file.toPath())) {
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
