package dev.tenon.jobs.join.driver;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.PairWriter;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.parquet.CopiedColumns;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the leader rows of one partition of the output, and writes the records that they give. */
final class RangeWriter {
  /** Beside copied columns, the follower's part of a row group lies in memory whole. */
  private static final long MOST_BYTES_BESIDE_COPIES = 256 << 20;

  private final JoinAttempt attempt;
  private final Storage storage;
  private final JoinPlan plan;
  private final Layout layout;
  private final int partition;
  private final List<FileRange> files;
  private final Records records;
  private final KeyReader reader;

  /** Where the records of the rows come from. */
  interface Records {
    /** Whether there are so many, one for each row, with at most these bytes of follower rows. */
    boolean areOneEach(long rows, long bytes) throws IOException;

    /** Whether a record can take its stamp from the leader's row as that is read. */
    boolean needTimes();

    /** Reads the leader's rows in this way, and writes their records. */
    void write(Reading reading, BatchReader reader, PairWriter out) throws IOException;

    /** Names a leader row by its origin. */
    String where(long origin);
  }

  /** Of blocks that end with row groups. */
  private record Cuts(List<Integer> rows) implements BlockWriter.Cuts {
    @Override
    public int recorded(int block) {
      return rows.isEmpty() ? 0 : rows.get(block);
    }

    @Override
    public void record(int block, int count) {}
  }

  RangeWriter(JoinAttempt attempt, int partition, Records records) throws IOException {
    this.attempt = attempt;
    this.partition = partition;
    this.records = records;
    storage = attempt.run.storage();
    plan = attempt.plan;
    layout = attempt.run.layout();
    Manifest manifest = attempt.run.manifest();
    files =
        manifest.leaderScans(partition).stream()
            .flatMap(scan -> scan.ranges(manifest.leader()).stream())
            .toList();
    reader = new KeyReader(plan.input(Side.LEADER));
  }

  void write(BlockPublisher publisher) throws IOException {
    checkUnchanged();
    Projection own = layout.projection(plan, Side.LEADER);
    BlockWriter.Settings usual = layout.blockSettings(plan);
    DataFile.Form form = usual.forms().get(0);
    if (attempt.run.manifest().ordered()
        && plan.output().merge()
        && plan.weight() == null
        && form.format().isColumnar()
        && !own.converts(form.format())
        && writeBesideCopies(own, usual, publisher)) {
      return;
    }
    write(own, reader.reading(layout.leader()), usual, List.of(), publisher);
  }

  /** Returns false, and writes nothing, unless whole chunks of the leader can be copied. */
  private boolean writeBesideCopies(
      Projection own, BlockWriter.Settings usual, BlockPublisher publisher) throws IOException {
    DataFile.Form form = usual.forms().get(0);
    // A row needs at least one column of its own, by which the writer counts it.
    List<Column> candidates =
        own.picks().stream()
            .limit(form.columns().size() - 1)
            .takeWhile(pick -> layout.leader().names().contains(pick.source()))
            .map(Projection.Pick::target)
            .toList();
    CopiedColumns copied =
        CopiedColumns.of(
            files.stream()
                .map(
                    range ->
                        new CopiedColumns.Range(
                            FileBytes.of(storage, range.file()), range.from(), range.to()))
                .toList(),
            candidates,
            form.compression());
    List<Integer> cuts = copied.blocks(usual.maxRows(), usual.maxBytes());
    if (copied.columns().isEmpty()
        || cuts.isEmpty()
        || !records.areOneEach(copied.rows(), MOST_BYTES_BESIDE_COPIES)) {
      return false;
    }
    Shape rest = without(copied.columns());
    write(
        own.after(copied.columns().size(), rest),
        reader.reading(rest).unfiltered(),
        new BlockWriter.Settings(
            List.of(
                new DataFile.Form(
                    form.format(), form.columns(), form.compression(), copied::writer)),
            usual.listed(),
            usual.marked(),
            Integer.MAX_VALUE,
            Long.MAX_VALUE),
        cuts,
        publisher);
    return true;
  }

  /** The leader's shape without these columns, unless its keys or its time lie in them. */
  private Shape without(List<Column> copied) {
    List<String> names = layout.leader().names();
    Set<String> unread = copied.stream().map(Column::name).collect(Collectors.toSet());
    reader.reading(null).wanted().stream()
        .mapToInt(name -> Projection.rootOf(names, name))
        .filter(root -> root >= 0)
        .forEach(root -> unread.remove(names.get(root)));
    return layout
        .leader()
        .with(
            layout.leader().columns().stream()
                .filter(column -> !unread.contains(column.name()))
                .toList());
  }

  private void write(
      Projection own,
      Reading reading,
      BlockWriter.Settings settings,
      List<Integer> cuts,
      BlockPublisher publisher)
      throws IOException {
    try (BlockWriter blocks =
        new BlockWriter(
            storage,
            attempt.staging().folder(),
            settings,
            publisher,
            new BlockName(plan.output().name(), partition, 0),
            0,
            new Cuts(cuts))) {
      Input leader = plan.input(Side.LEADER);
      records.write(
          reading,
          new BatchReader(
              records.needTimes() ? leader : leader.keysOnly(),
              layout.leader(),
              null,
              attempt.movement.batchRows(),
              true),
          new PairWriter(plan, layout, own, blocks, partition, records::where));
      blocks.closeBlock();
      checkUnchanged();
    }
  }

  private void checkUnchanged() throws IOException {
    for (FileRange range : files) {
      storage.checkUnchanged(range.file());
    }
  }
}
