package dev.tenon.jobs.join.driver;

import dev.tenon.api.Block;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.OrderedPairs;
import dev.tenon.engine.write.PairBatches;
import dev.tenon.engine.write.PairSender;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.rows.Reading;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Readings;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The two steps of an output in the leader's whole order. Only the leader's keys go to the
 * partitions. Their pairs come back by row number, and each range of the leader is then read again
 * and written beside them.
 */
public final class OrderedOutput {
  private final JoinAttempt attempt;
  private final Run run;
  private final Manifest manifest;
  private final Scans scans;

  /** They come first among the scans, so each one's number is its partition in the output. */
  private final List<Manifest.Scan> ranges;

  public OrderedOutput(JoinAttempt attempt) throws IOException {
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

    int[] rangeOfPiece =
        IntStream.range(0, ranges.size())
            .flatMap(range -> IntStream.generate(() -> range).limit(ranges.get(range).count()))
            .toArray();
    int parts = manifest.outputPartitions().size();
    Tally tally;
    // A range later holds one chunk of every partition, both as it is stored and decoded.
    try (RowStore rows = scans.rows(Side.FOLLOWER, partition, attempt.access(Side.FOLLOWER));
        BatchFileWriter out =
            new BatchFileWriter(
                run.storage().create(staged),
                parts,
                attempt.memory() / 8 * parts / Math.max(parts, manifest.partitions().size()))) {
      PairSender sender =
          new PairSender(
              out, origin -> rangeOfPiece[FilePlace.file(origin)], rows, scans.areInPlace());
      tally = MatchAhead.into(sender, attempt, partition);
      sender.flush();
      rows.checkUnchanged();
    }
    scratch.publish(Map.of(staged, pairsName(partition)));
    run.publish(tally, run.matchedFile(partition));
  }

  /** Writes one partition of the output. */
  public void write(int partition) throws IOException {
    attempt.newStaging();
    List<Segment> pairs =
        Segment.readAll(
            run.storage(),
            run.scratch(),
            manifest.partitions().stream()
                .map(other -> new Segment.Ref(pairsName(other), partition))
                .toList());
    Keys entries = new Keys(run.storage(), pairs);
    List<Block> written;
    try (RowStore followers = scans.rows(Side.FOLLOWER, 0, attempt.access(Side.FOLLOWER));
        BlockPublisher publisher =
            run.publisher(partition, run.unlessStaged(attempt.context::commit))) {
      if (entries.rows() > 0) {
        new RangeWriter(attempt, partition, new Returned(partition, entries, followers))
            .write(publisher);
      }
      followers.checkUnchanged();
      written = publisher.finish();
    }
    run.publish(new Run.Joined(Tally.NONE, written, Map.of()), run.joinedFile(partition));
  }

  /** The records that have come back for one range. */
  private final class Returned implements RangeWriter.Records {
    private final int range;
    private final Keys entries;
    private final RowStore followers;

    Returned(int range, Keys entries, RowStore followers) {
      this.range = range;
      this.entries = entries;
      this.followers = followers;
    }

    @Override
    public boolean areOneEach(long rows, long bytes) throws IOException {
      long found = entries.rows() == rows ? OrderedPairs.bytesIfOneEach(entries) : -1;
      return found >= 0 && found <= bytes;
    }

    @Override
    public boolean needTimes() {
      return false;
    }

    @Override
    public void write(Reading reading, BatchReader reader, PairBatches out) throws IOException {
      Readings readings = scans.readings();
      OrderedPairs pairs = new OrderedPairs(entries, followers);
      readings.reread(
          range,
          manifest.leader(),
          new Readings.Again(reading, reader, BatchReader.Carry.VIEWS, attempt.context::progress),
          batch -> {
            if (!pairs.write(batch, batch.key(), out)) {
              throw readings.changed(range, manifest.leader());
            }
          });
      if (pairs.hasMore()) {
        throw readings.changed(range, manifest.leader());
      }
    }

    @Override
    public String where(long origin) {
      Manifest.Scan scan = ranges.get(range);
      return manifest.leader().get(scan.first() + FilePlace.file(origin) - scan.piece()).path()
          + ", row "
          + (FilePlace.within(origin) + scans.reading(range).rowsBefore());
    }
  }
}
