package dev.tenon.jobs.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import dev.tenon.records.input.Listing;
import dev.tenon.records.input.RowFiles;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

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
    return switch (context.stages().size()) {
      case 0 -> scan(storage, AggregateSpec.from(context.spec()));
      case 1 -> merge(storage, context.results());
      default -> finish(storage, context);
    };
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    return Outcome.done(
        context.stage().equals(SCAN)
            ? new Scan(context, context.payload().as(Piece.class), context::progress).byGuess()
            : Merge.run(context, context.payload().as(Merge.Task.class)));
  }

  private static Plan scan(Storage storage, AggregateSpec spec) throws IOException {
    Listing input = Listing.of(storage, spec.input());
    if (input.files().isEmpty()) {
      return new Plan.Done(Json.of(new AggregateReport(0, 0, null, null, 0, List.of(), null)));
    }
    InputFile first = input.files().get(0);
    // A misspelt column is refused before any work is done.
    try (Rows rows = RowFiles.open(storage, first.toPath(), Query.reading(spec))) {
      Query.checkHeader(spec, rows);
    }
    Path beside = requireNonNull(first.toPath().getParent());
    Path parent =
        spec.scratch() != null
            ? Path.of(spec.scratch())
            : beside.startsWith(spec.input()) ? Path.of(spec.input()) : beside;
    String folder = Scratch.make(storage, parent);
    try {
      return new Plan.Stage(
          SCAN, Piece.cut(storage, spec, input, folder).stream().map(Plan.Task::of).toList());
    } catch (IOException | RuntimeException e) {
      new Scratch(storage, folder).delete(true);
      throw e;
    }
  }

  private static Plan merge(Storage storage, List<Json> scans) throws IOException {
    String folder = scans.get(0).as(Scan.Result.class).piece().folder();
    String name = new Scratch(storage, folder).save(Json.of(scans).toString());
    return new Plan.Stage(MERGE, List.of(Plan.Task.of(new Merge.Task(folder, name))));
  }

  private static Plan finish(Storage storage, PlanContext context) throws IOException {
    Merge.Result merged = context.results().get(0).as(Merge.Result.class);
    Scratch scratch = new Scratch(storage, merged.folder());
    if (merged.refusal() != null) {
      scratch.delete(true);
      throw merged.refusal().toException();
    }
    // Stored before the files go, since this may run again after they have.
    Reference stored = context.state().ofJob(context.job()).reference("report");
    Json report = stored.get().value();
    if (report.equals(Json.NULL)) {
      report = Json.of(deliver(scratch, requireNonNull(merged.report())));
      stored.set(report);
    }
    scratch.delete(report.as(AggregateReport.class).file() == null);
    return new Plan.Done(report);
  }

  private static AggregateReport deliver(Scratch scratch, AggregateReport merged)
      throws IOException {
    String name = requireNonNull(merged.file());
    boolean small = scratch.size(name) <= INLINE_BYTES;
    return new AggregateReport(
        merged.rows(),
        merged.invalid(),
        merged.firstInvalid(),
        merged.warning(),
        merged.groupCount(),
        small
            ? scratch.load(name).lines().map(line -> Json.parse(line, Json.class)).toList()
            : null,
        small ? null : scratch.keep(name).toString());
  }
}
