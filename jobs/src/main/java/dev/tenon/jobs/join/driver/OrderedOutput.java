package dev.tenon.jobs.join.driver;

import dev.tenon.api.Block;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.OrderedPairs;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.jobs.join.state.Manifest;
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
          MatchAhead.into(
              OrderedPairs.into(out, origin -> rangeOfPiece[KeyRow.file(origin)], rows),
              attempt,
              partition);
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
    List<Block> written;
    try (BlockPublisher publisher =
        run.publisher(partition, run.unlessStaged(attempt.context::commit))) {
      if (manifest.isSieved(partition) || pairs.stream().anyMatch(segment -> segment.rows() > 0)) {
        new RangeWriter(attempt, partition, scans, pairs).write(publisher);
      }
      written = publisher.finish();
    }
    run.publish(new Run.Joined(Tally.NONE, written, Map.of()), run.joinedFile(partition));
  }
}
