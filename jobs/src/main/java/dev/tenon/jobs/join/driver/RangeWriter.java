package dev.tenon.jobs.join.driver;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.SieveScanner;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.OrderedPairs;
import dev.tenon.engine.write.PairBatches;
import dev.tenon.formats.batch.Vector;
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
import dev.tenon.jobs.join.state.Readings;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads one range of the leader again, and writes its rows beside the pairs that have come back for
 * them.
 */
final class RangeWriter {
  /** Beside copied columns, the follower's part of a row group lies in memory whole. */
  private static final long MOST_BYTES_BESIDE_COPIES = 256 << 20;

  private final Attempt attempt;
  private final Storage storage;
  private final JoinPlan plan;
  private final Layout layout;
  private final int partition;
  private final Scans scans;
  private final boolean sieved;
  private final List<FileRange> files;
  private final Keys entries;
  private final OrderedPairs pairs;
  private final KeyReader reader;
  private long checksum;

  /** Of blocks that end with row groups. */
  private record Cuts(List<Integer> rows) implements BlockWriter.Cuts {
    @Override
    public int recorded(int block) {
      return rows.isEmpty() ? 0 : rows.get(block);
    }

    @Override
    public void record(int block, int count) {}
  }

  /** The segments are this range's part of each partition's pairs. */
  RangeWriter(Attempt attempt, int partition, Scans scans, List<Segment> segments)
      throws IOException {
    this.attempt = attempt;
    this.partition = partition;
    this.scans = scans;
    sieved = attempt.run.manifest().sieved();
    storage = attempt.run.storage();
    plan = attempt.plan;
    layout = attempt.run.layout();
    files = attempt.run.manifest().scans().get(partition).ranges(attempt.run.manifest().leader());
    entries = new Keys(storage, segments);
    pairs =
        new OrderedPairs(
            segments.stream().map(segment -> new Keys(storage, List.of(segment))).toList());
    reader = new KeyReader(plan.input(Side.LEADER));
  }

  void write(BlockPublisher publisher) throws IOException {
    checkUnchanged();
    Projection own = layout.projection(plan, Side.LEADER);
    BlockWriter.Settings usual = layout.blockSettings(plan);
    DataFile.Form form = usual.forms().get(0);
    boolean mayCopy =
        plan.output().merge()
            && plan.weight() == null
            && entries.keyBytes() <= MOST_BYTES_BESIDE_COPIES
            && storage.exists(attempt.run.singlePairsFile());
    // A row needs at least one column of its own, by which the writer counts it.
    List<Column> candidates =
        own.picks().stream()
            .limit(form.columns().size() - 1)
            .takeWhile(pick -> layout.leader().names().contains(pick.source()))
            .map(Projection.Pick::target)
            .toList();
    try (CopiedColumns copied =
        CopiedColumns.of(
            files.stream()
                .filter(range -> mayCopy)
                .map(
                    range ->
                        new CopiedColumns.Range(
                            FileBytes.of(storage, range.file()), range.from(), range.to()))
                .toList(),
            candidates,
            form.compression())) {
      List<Integer> cuts = copied.blocks(usual.maxRows(), usual.maxBytes());
      if (copied.rows() != records()
          || copied.columns().isEmpty()
          || cuts.isEmpty()
          || own.converts(form.format())) {
        write(own, reader.reading(layout.leader()), usual, List.of(), publisher);
        return;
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
    }
  }

  private boolean addsNegatives() {
    return sieved && plan.negatives().rate() == 1;
  }

  /** Returns how many records the range gives, if no leader row has several. */
  private long records() throws IOException {
    ScanSummary read = scans.summary(partition);
    return addsNegatives() ? read.rows() - read.invalid() : entries.rows();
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
    List<InputFile> all = attempt.run.manifest().leader();
    Readings readings = scans.readings();
    try (BlockWriter blocks =
        new BlockWriter(
            storage,
            attempt.staging().folder(),
            settings,
            publisher,
            new BlockName(plan.output().name(), partition, 0),
            0,
            new Cuts(cuts))) {
      PairBatches writer =
          new PairBatches(plan, layout, own, pairs, blocks, addsNegatives(), this::where);
      BatchReader batches =
          new BatchReader(
              plan.input(Side.LEADER), layout.leader(), null, attempt.movement.batchRows(), true);
      readings.reread(
          partition,
          all,
          new Readings.Again(reading, batches, true, attempt.context::progress),
          batch -> {
            Vector keys = SieveScanner.keyOf(batch);
            checksum += sieved ? KeyVectors.checksum(batch.origins, KeyVectors.hashes(keys)) : 0;
            if (!writer.write(batch, keys)) {
              throw readings.changed(partition, all);
            }
          });
      if (pairs.nextOrigin() != Long.MAX_VALUE
          || (sieved && checksum != scans.checksum(partition))) {
        throw readings.changed(partition, all);
      }
      blocks.closeBlock();
      checkUnchanged();
    }
  }

  private void checkUnchanged() throws IOException {
    for (FileRange range : files) {
      storage.checkUnchanged(range.file());
    }
  }

  private String where(long origin) {
    Manifest.Scan scan = attempt.run.manifest().scans().get(partition);
    return files.get(KeyRow.file(origin) - scan.piece()).file().path()
        + ", row "
        + (KeyRow.within(origin) + scans.reading(partition).rowsBefore());
  }
}
