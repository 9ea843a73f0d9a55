package dev.tenon.jobs.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.join.Format;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Scans, merges, and cleans up. */
public final class AggregateJob implements JobType {
  private static final String SCAN = "scan";
  private static final String MERGE = "merge";

  /** Leaves room in a job's result for the rest of the report. */
  private static final int INLINE_BYTES = Limits.VALUE_CHARS - 2 * Limits.TASK_CHARS;

  @Override
  public String name() {
    return AggregateSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    Storage storage = new Storage(context.roots());
    // Scans and merges take turns, until a merge finds that every range began where it should.
    int done = context.stages().size();
    if (done == 0) {
      return scan(storage, Query.of(context));
    }
    if (done % 2 == 1) {
      return merge(storage, context.results());
    }
    Merge.Result merged = context.results().get(0).as(Merge.Result.class);
    JobFolder folder = new JobFolder(storage, merged.folder());
    return merged.again() == null
        ? finish(folder, merged, context)
        : new Plan.Stage(
            "rescan",
            Stream.of(folder.scratch().json(merged.again(), AggregatePiece[].class))
                .map(Plan.Task::of)
                .toList());
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    return Outcome.done(
        context.stage().equals(MERGE)
            ? Merge.run(context, context.payload().as(Merge.Task.class))
            : new AggregateScan(context, context.payload().as(AggregatePiece.class)).run());
  }

  private static Plan scan(Storage storage, AggregateSpec spec) throws IOException {
    Table table = Table.ofOnly(storage, spec.input(), Query.reading(spec, null));
    Listing input = Listing.NONE.with(table.files());
    if (input.files().isEmpty()) {
      return new Plan.Done(Json.of(new AggregateReport(0, 0, null, null, 0, List.of(), null)));
    }
    InputFile first = input.files().get(0);
    // A misspelt column is refused before any work is done.
    Reading reading = Query.reading(spec, table.shape());
    if (table.shape() != null && table.shape().format() == Format.PARQUET) {
      new ColumnNames(storage, table.files(), reading)
          .check(reading.wanted(), "--group-by, --sum and the like");
    }
    try (Rows rows = RowFiles.open(storage, first.toPath(), reading)) {
      Query.checkHeader(spec, rows);
    }
    Path beside = requireNonNull(first.toPath().getParent());
    Path parent =
        spec.scratch() != null
            ? Path.of(spec.scratch())
            : beside.startsWith(spec.input()) ? Path.of(spec.input()) : beside;
    JobFolder folder = JobFolder.make(storage, parent);
    try {
      if (table.shape() != null) {
        folder.scratch().putJson(AggregateScan.SHAPE, table.shape());
      }
      return new Plan.Stage(
          SCAN,
          AggregatePiece.cut(storage, spec, input, folder.path()).stream()
              .map(Plan.Task::of)
              .toList());
    } catch (IOException | RuntimeException e) {
      folder.delete(true);
      throw e;
    }
  }

  private static Plan merge(Storage storage, List<Json> results) throws IOException {
    AggregateScan.Result[] latest =
        results.stream()
            .map(result -> result.as(AggregateScan.Result.class))
            .toArray(AggregateScan.Result[]::new);
    JobFolder folder = new JobFolder(storage, latest[0].piece().folder());
    AggregateScan.Result[] all = latest;
    AggregatePiece.Again again = latest[0].piece().again();
    if (again != null) {
      all = folder.scratch().json(again.scans(), AggregateScan.Result[].class);
      for (AggregateScan.Result result : latest) {
        all[requireNonNull(result.piece().again()).number()] = result;
      }
    }
    return new Plan.Stage(
        MERGE, List.of(Plan.Task.of(new Merge.Task(folder.path(), folder.save(all)))));
  }

  private static Plan finish(JobFolder folder, Merge.Result merged, PlanContext context)
      throws IOException {
    if (merged.refusal() != null) {
      folder.delete(true);
      throw merged.refusal().toException();
    }
    // Stored before the files go, since this may run again after they have.
    Reference stored = context.state().ofJob(context.job()).reference("report");
    Json report = stored.get().value();
    if (report.equals(Json.NULL)) {
      report = Json.of(deliver(folder, requireNonNull(merged.report())));
      stored.set(report);
    }
    folder.delete(report.as(AggregateReport.class).file() == null);
    return new Plan.Done(report);
  }

  private static AggregateReport deliver(JobFolder folder, AggregateReport merged)
      throws IOException {
    String name = requireNonNull(merged.file());
    boolean small = folder.storage().describe(folder.scratch().path(name)).size() <= INLINE_BYTES;
    return new AggregateReport(
        merged.rows(),
        merged.invalid(),
        merged.firstInvalid(),
        merged.warning(),
        merged.groupCount(),
        small
            ? new String(folder.scratch().bytes(name), UTF_8)
                .lines()
                .map(line -> Json.parse(line, Json.class))
                .toList()
            : null,
        small ? null : folder.keep(name).toString());
  }
}
