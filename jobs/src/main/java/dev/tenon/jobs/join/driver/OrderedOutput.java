package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Block;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.OneStepJournal;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.match.Matching;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.join.scan.RowSource;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.write.FollowerMarks;
import dev.tenon.join.write.Layout;
import dev.tenon.join.write.OrderedPairs;
import dev.tenon.join.write.PairWriter;
import dev.tenon.join.write.Pairing;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.input.FileRange;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * The two steps of an output in the leader's whole order. Only the leader's keys go to the
 * partitions. Their pairs come back by row number, and each range of the leader is then read again
 * and written beside them.
 */
public final class OrderedOutput {
  private final Attempt attempt;
  private final Run run;
  private final Manifest manifest;
  private final Scans scans;

  /** They come first among the scans, so each one's number is its partition in the output. */
  private final List<Manifest.Scan> ranges;

  public OrderedOutput(Attempt attempt) throws IOException {
    this.attempt = attempt;
    run = attempt.run;
    manifest = run.manifest();
    scans = new Scans(run);
    ranges = manifest.scans().stream().filter(scan -> scan.side() == Side.LEADER).toList();
  }

  private static String pairsName(int partition) {
    return "pairs-" + partition;
  }

  /** Finds the pairs of one partition of the keys. */
  public void match(int partition) throws IOException {
    Scratch scratch = new Scratch(run.storage(), run.scratch());
    if (scratch.has(pairsName(partition)) && run.storage().exists(run.matchedFile(partition))) {
      return;
    }
    Path staged = attempt.newStaging().newFile();
    Keys leaders = scans.keys(Side.LEADER, partition);
    Keys followers = scans.keys(Side.FOLLOWER, partition);
    FollowerMarks marks = new FollowerMarks(followers);
    Matching matching = attempt.matching();
    int[] rangeOfPiece =
        IntStream.range(0, ranges.size())
            .flatMap(range -> IntStream.generate(() -> range).limit(ranges.get(range).count()))
            .toArray();
    int parts = manifest.outputPartitions().size();
    Tally tally;
    // A range later holds one chunk of every partition.
    try (RowStore rows = scans.rows(Side.FOLLOWER, partition, attempt.access(Side.FOLLOWER));
        KeyWriter out =
            new KeyWriter(
                run.storage().create(staged),
                parts,
                attempt.memory() / 4 * parts / Math.max(parts, manifest.partitions().size()))) {
      tally =
          new Pairing(
                  attempt.plan,
                  partition,
                  OrderedPairs.into(out, origin -> rangeOfPiece[KeyRow.file(origin)], rows),
                  marks)
              .run(
                  leaders,
                  matching.partners(leaders, followers),
                  Pairing.Range.ALL,
                  attempt.context::progress);
      rows.checkUnchanged();
    }
    scratch.publish(Map.of(staged, pairsName(partition)));
    run.publish(
        tally.withWindows(matching.gaps).plus(marks.count(attempt.plan.stats(), followers)),
        run.matchedFile(partition));
  }

  /** Writes one partition of the output. */
  public void write(int partition) throws IOException {
    attempt.newStaging();
    OrderedPairs pairs =
        new OrderedPairs(
            Segment.readAll(
                    run.storage(),
                    run.scratch(),
                    manifest.partitions().stream()
                        .map(other -> new Segment.Ref(pairsName(other), partition))
                        .toList())
                .stream()
                .map(segment -> new Keys(run.storage(), List.of(segment)))
                .toList());
    List<Block> written;
    try (BlockPublisher publisher =
        PartitionDriver.publisher(run, partition, attempt.context::commit)) {
      if (pairs.nextOrigin() != Long.MAX_VALUE) {
        new RangeWriter(partition, pairs, publisher).write();
      }
      written = publisher.finish();
    }
    run.publish(new Run.Joined(Tally.NONE, written, Map.of()), run.joinedFile(partition));
  }

  private final class RangeWriter {
    private final int partition;
    private final OrderedPairs pairs;
    private final BlockPublisher publisher;
    private final Layout layout = run.layout();
    private final KeyReader reader = new KeyReader(attempt.plan.input(Side.LEADER));
    private final CRC32C crc = new CRC32C();
    private Slice current = new Slice();
    private final PairWriter writer =
        new PairWriter(
            attempt.plan, layout, RowSource.of(key -> current), RowSource.of(entry -> entry.key));

    RangeWriter(int partition, OrderedPairs pairs, BlockPublisher publisher) throws IOException {
      this.partition = partition;
      this.pairs = pairs;
      this.publisher = publisher;
    }

    void write() throws IOException {
      Manifest.Scan scan = ranges.get(partition);
      Scans.Reading scanned = scans.reading(partition);
      RangeReader.Start start = scanned.start();
      long rowsBefore =
          start == null ? scanned.rowsBefore() : start.rowsBefore() + scanned.rowsBefore();
      try (BlockWriter blocks =
          new BlockWriter(
              run.storage(),
              attempt.staging().folder(),
              writer.settings(),
              publisher,
              new BlockName(attempt.plan.output().name(), partition, 0),
              0,
              new OneStepJournal())) {
        List<FileRange> files = manifest.ranges(scan);
        for (int at = 0; at < files.size(); at++) {
          FileRange file = files.get(at);
          int piece = scan.piece() + at;
          run.storage().checkUnchanged(file.file());
          new RangeReader(run.storage(), file, reader.reading(layout.leader()))
              .read(
                  new RangeReader.Start(file.from(), rowsBefore, true),
                  rows -> copy(rows, file.file(), piece, scanned.rowsBefore(), blocks));
          run.storage().checkUnchanged(file.file());
        }
        blocks.closeBlock();
      }
    }

    /** The scan's numbers for these rows were less by a shift. */
    private void copy(Rows rows, InputFile file, int piece, long shift, BlockWriter blocks)
        throws IOException {
      KeyRow leader = reader.row;
      while (KeyRow.file(pairs.nextOrigin()) == piece) {
        if (!rows.next()) {
          throw file.changed();
        }
        long origin = KeyRow.place(piece, rows.number() - shift);
        if (pairs.nextOrigin() == origin) {
          // The scan has not read the other columns, and the row is already counted.
          String flaw = rows.flaw() != null ? rows.flaw() : reader.readKey(rows);
          if (flaw != null) {
            throw badInput("%s %s; mend it.", rows.where(), flaw);
          }
          if (pairs.entry().checksum
              != KeyRow.checksum(leader.key.array, leader.key.offset, leader.key.length, crc)) {
            throw file.changed();
          }
          current = rows.row();
          for (; pairs.nextOrigin() == origin; pairs.advance()) {
            KeyRow entry = pairs.entry();
            leader.stamp = entry.stamp;
            writer.write(leader, OrderedPairs.isPair(entry) ? entry : null, blocks);
          }
        }
        if (++leader.index % Progress.EVERY == 0) {
          attempt.context.progress(0, leader.index);
        }
      }
    }
  }
}
