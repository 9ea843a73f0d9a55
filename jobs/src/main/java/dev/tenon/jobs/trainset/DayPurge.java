package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.block.MetaRows;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.ExcludedKeys;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.output.Claims;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;

/** Copies a day that is not built again, less the leader rows whose keys are now excluded. */
final class DayPurge {
  private final Storage storage;
  private final TaskContext context;
  private final BuildPlan plan;

  DayPurge(Storage storage, TaskContext context, BuildPlan plan) {
    this.storage = storage;
    this.context = context;
    this.plan = plan;
  }

  void run(String folder) throws IOException {
    Output output = new Output(plan.out(), folder);
    BuildRun day = BuildRun.find(storage, output).orElseThrow(() -> Claims.lost(output.folder()));
    Calendar calendar = new FileFacts(storage, context, plan).calendar();
    Reading reading = reading(day, calendar.inputs());
    BuildReport report = day.read(day.report(), BuildReport.class);
    long[] left = {0};
    for (Block block : day.index()) {
      each(day, block, reading.with(Reading.Use.VALUES), rows -> left[0] += rows.size);
    }
    DayRecord record =
        DayRecord.of(day).afterPurge(calendar.recordOf(day.date()), report.rows() - left[0]);
    if (left[0] == report.rows()) {
      record.write(day);
      return;
    }
    BuildRun copy = new BuildRun(storage, BuildRun.pending(plan.out(), folder), day.manifest());
    storage.createFolders(copy.scratch());
    for (int range : day.outputPartitions()) {
      copyRange(day, copy, range, reading);
    }
    record.write(copy);
    // A name that the copy has already stays as it is.
    for (Path file : day.records()) {
      storage.publish(file, copy.folder().resolve(file.getFileName()));
    }
    storage.publish(
        day.blocks().get(0).side().resolve(Lineage.FILE),
        copy.blocks().get(0).side().resolve(Lineage.FILE));
    if (left[0] == 0) {
      copy.publishEmpty();
    }
    copy.publish(shorter(report, copy.index(), left[0]), copy.report());
    copy.publish(copy.manifest(), copy.output().manifest(BuildSpec.TYPE));
  }

  static TenonException refusal(String date, String reason) {
    return badInput(
        "The day %s cannot lose the keys that exclude-keys has come to list: %s. Drop the day with"
            + " 'tenon delete'.",
        date, reason);
  }

  /** A column of the leader's lists that the day has not written. */
  static Optional<String> lackingColumn(BuildRun day, List<List<InputFile>> lists)
      throws IOException {
    List<String> written = day.layout().taken(0).names();
    List<String> columns = new ArrayList<>();
    for (List<InputFile> list : lists) {
      columns.addAll(ExcludedKeys.columnsOf(day.storage(), list));
    }
    return columns.stream().filter(column -> Projection.rootOf(written, column) < 0).findFirst();
  }

  private Reading reading(BuildRun day, BuildInputs inputs) throws IOException {
    BuildLayout layout = day.layout();
    Shape leader = requireNonNull(inputs.tables().get(0).shape());
    Optional<String> lacking = lackingColumn(day, leader.lists());
    if (lacking.isPresent()) {
      throw refusal(
          day.date(), "it cannot be built again, and has no column '" + lacking.get() + "'");
    }
    InputSpec given = plan.table(0).spec();
    Map<String, String> types = new HashMap<>();
    for (List<InputFile> list : leader.lists()) {
      for (String column : ExcludedKeys.columnsOf(storage, list)) {

        Optional.ofNullable(given.types().get(column)).ifPresent(type -> types.put(column, type));
      }
    }
    return new Reading(
        InputSpec.USUAL
            .with("types", types)
            .with("zone", given.zone())
            .with("timeFormat", given.timeFormat()),
        List.of(),
        0,
        new Shape(Format.PARQUET, layout.columns())
            .excluding(leader.excluded(), leader.excludedByAll()),
        Reading.Use.BYTES,
        false,
        null,
        plan.exclusions());
  }

  private void each(BuildRun day, Block block, Reading reading, IOConsumer<Batch> taker)
      throws IOException {
    try (Rows rows =
        RowFiles.open(storage, day.blocks().get(0).data(block.partition(), block.id()), reading)) {
      BatchRows batches = requireNonNull(rows.batches());
      for (int[] chosen; (chosen = batches.nextBatch()) != null; ) {
        for (int row : chosen) {
          batches.seek(row);
          if (rows.flaw() != null) {
            throw refusal(day.date(), rows.where() + " " + rows.flaw());
          }
        }
        taker.accept(batches.batch().pick(chosen));
      }
    }
    context.progress(0, 0);
  }

  private void copyRange(BuildRun day, BuildRun copy, int range, Reading reading)
      throws IOException {
    BuildRun.Written old = day.read(day.joinedFile(range), BuildRun.Written.class);

    try (Scratch.Staging staging = new Scratch(storage, copy.scratch()).staging();
        BlockPublisher publisher = copy.publisher(range, blocks -> {});
        BlockWriter blocks =
            new BlockWriter(
                storage,
                staging.folder(),
                day.layout().blockSettings(),
                publisher,
                new BlockName(day.dataset(), range, 0),
                0,
                BuildWork.NO_TIMER)) {
      for (Block block : old.blocks()) {
        each(
            day,
            block,
            reading,
            rows -> {
              // The output need not have the time's column, so a block keeps the span that it had.
              long[] stamps = new long[rows.size];
              Arrays.setAll(
                  stamps,
                  row -> row + blocks.openRows() == 0 ? block.startTime() : block.endTime());
              blocks.write(new MetaRows(new long[rows.size], stamps), new Composed(rows));
            });
        blocks.closeBlock();
      }
      copy.publish(new BuildRun.Written(publisher.finish()), copy.joinedFile(range));
    }
  }

  /** The steps' figures stay those of the day as it was built. */
  private static BuildReport shorter(BuildReport report, List<Block> blocks, long rows) {

    BuildReport.Leader leader = report.leader();
    return new BuildReport(
        report.version(),
        report.state(),
        rows,
        blocks.size(),
        Digest.of(blocks),
        report.warnings(),
        new BuildReport.Leader(
            leader.rows(),
            rows,
            leader.thinned(),
            leader.censored(),
            leader.filtered() + leader.written() - rows,
            leader.invalid(),
            leader.skipped()),
        report.steps(),
        report.columns(),
        report.days(),
        report.remarks(),
        report.stages());
  }
}
