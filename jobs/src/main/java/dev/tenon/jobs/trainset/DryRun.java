package dev.tenon.jobs.trainset;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.FieldWords;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a build would write and read, with nothing written.
 *
 * @param sampled whether any type was taken from an input's first rows, so that later ones could
 *     widen it
 */
public record DryRun(List<BuildReport.Column> columns, List<Read> inputs, boolean sampled) {
  private static final int SAMPLED_ROWS = 1000;

  /**
   * One input.
   *
   * @param skipped files that lie in folders which are ruled out
   * @param from with {@code to}, the times of its rows that matter; null for no limit
   */
  public record Read(
      String name,
      String path,
      Format format,
      int files,
      long bytes,
      int skipped,
      List<String> columns,
      @Nullable String from,
      @Nullable String to) {}

  public static DryRun of(Storage storage, BuildSpec spec) throws IOException {
    try {
      return of(storage, BuildFile.plan(spec));
    } catch (TenonException e) {
      throw e.reworded(FieldWords::of);
    }
  }

  private static DryRun of(Storage storage, BuildPlan plan) throws IOException {
    BuildReports.required(plan);
    BuildInputs inputs = BuildInputs.find(storage, plan);
    BuildLayout found = inputs.layout(plan);
    List<List<ScanSummary>> samples = new ArrayList<>();
    for (Table table : inputs.tables()) {
      samples.add(
          List.of(
              new ScanSummary(
                  0,
                  0,
                  0,
                  null,
                  0,
                  TimeSpan.EMPTY,
                  sample(storage, table, found, samples.size()),
                  List.of(),
                  Sightings.NONE)));
    }
    BuildLayout layout = found.surveyed(samples);
    layout.check();
    List<Read> reads = new ArrayList<>();
    for (Table table : inputs.tables()) {
      int input = reads.size();
      Shape shape = layout.shapes().get(input);
      TimeSpan reach = plan.reach(input, inputs.wiring());
      reads.add(
          new Read(
              plan.name(input),
              plan.table(input).path(),
              shape.format(),
              table.files().size(),
              table.files().stream().mapToLong(InputFile::size).sum(),
              table.skipped(),
              shape.names(),
              reach.from() == Long.MIN_VALUE ? null : Times.text(reach.from()),
              reach.to() == Long.MAX_VALUE ? null : Times.text(reach.to())));
    }
    return new DryRun(
        BuildReports.columns(layout),
        reads,
        reads.stream().anyMatch(read -> !Formats.of(read.format()).isColumnar()));
  }

  private static List<Column> sample(Storage storage, Table table, BuildLayout layout, int input)
      throws IOException {
    Survey survey = layout.survey(input);
    if (survey == null) {
      return List.of();
    }
    int read = 0;
    for (Iterator<InputFile> files = table.files().iterator();
        files.hasNext() && read < SAMPLED_ROWS; ) {
      try (Rows rows =
          RowFiles.open(storage, files.next().toPath(), layout.reading(input).unfiltered())) {
        for (; read < SAMPLED_ROWS && rows.next(); read++) {
          if (rows.flaw() == null) {
            rows.describe(survey);
          }
        }
      }
    }
    return survey.columns();
  }
}
