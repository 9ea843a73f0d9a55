package dev.tenon.jobs.join.driver;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.FollowerTable;
import dev.tenon.engine.write.PairWriter;
import dev.tenon.engine.write.StreamedPairs;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.join.state.LeaderPasses;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one partition of a streamed run: its leader rows are read once, past a follower that is
 * held in memory. Whatever needs more than that makes the run give up.
 */
public final class StreamedOutput implements RangeWriter.Records {
  private final JoinAttempt attempt;
  private final Run run;
  private final int partition;
  private final LeaderPasses passes;
  private final StreamedPairs pairs;

  /** Only partition folders can have one key in two places. */
  private final @Nullable OutputStream hashes;

  private LeaderPasses.@Nullable Pass pass;

  /** Ends a reading early. Unless it is caught before, the run gives up. */
  static final class Enough extends IOException {
    private static final long serialVersionUID = 1;
  }

  private StreamedOutput(
      JoinAttempt attempt, int partition, StreamedPairs pairs, @Nullable OutputStream hashes) {
    this.attempt = attempt;
    this.partition = partition;
    this.pairs = pairs;
    this.hashes = hashes;
    run = attempt.run;
    passes = new LeaderPasses(run);
  }

  public static void write(JoinAttempt attempt, Followers followers, int partition)
      throws IOException {
    followers.using(
        attempt.run, attempt.context, partition, table -> write(attempt, table, partition));
  }

  private static void write(JoinAttempt attempt, FollowerTable table, int partition)
      throws IOException {
    Run run = attempt.run;
    Manifest manifest = run.manifest();
    Scratch scratch = new Scratch(run.storage(), run.scratch());
    Path hashFile = attempt.newStaging().newFile();
    boolean hashed = manifest.folders() && manifest.partitions().size() > 1;
    StreamedOutput output;
    List<Block> written;
    try (RowStore rows = Followers.rows(attempt, partition);
        OutputStream hashes =
            hashed ? new BufferedOutputStream(run.storage().create(hashFile), 1 << 16) : null;
        BlockPublisher publisher = run.publisher(partition, blocks -> {})) {
      output =
          new StreamedOutput(
              attempt, partition, new StreamedPairs(attempt.plan, table, rows), hashes);
      new RangeWriter(attempt, partition, output).write(publisher);
      rows.checkUnchanged();
      written = publisher.finish();
    }
    Tally tally = output.pairs.tally();
    if (hashed) {
      scratch.publish(Map.of(hashFile, LeaderPasses.hashesName(partition)));
    }
    if (manifest.ordered()) {
      output.passes.storeWanted(partition, output.pairs.wanted());
    } else {
      tally = tally.plus(table.count(output.pairs.wanted(), attempt.plan.rule(), true));
    }
    output.passes.store(partition, requireNonNull(output.pass));
    run.publish(new Run.Joined(tally, written, Map.of()), run.joinedFile(partition));
  }

  @Override
  public boolean areOneEach(long rows, long bytes) throws IOException {
    Shape shape = run.layout().leader();
    if (new KeyReader(attempt.plan.input(Side.LEADER)).reading(shape).filters()
        && passes.passingRows(partition) < rows) {
      return false;
    }
    if (pairs.surelyGivesOneEach(rows, bytes)) {
      return true;
    }
    long[] left = {rows, bytes};
    try {
      passes.readKeys(
          partition,
          batch -> {
            long more = pairs.bytesIfOneEach(batch.key());
            left[0] -= batch.size;
            left[1] -= more;
            if (more < 0 || left[1] < 0 || batch.hasGaps()) {
              throw new Enough();
            }
            attempt.keepAlive();
          });
    } catch (Enough e) {
      return false;
    }
    return left[0] == 0;
  }

  @Override
  public boolean needTimes() {
    // The planner has not looked into every file for a time column that the user has named.
    return attempt.plan.negatives().rate() > 0
        || attempt.plan.options(Side.LEADER).time().use() != InputOptions.TimeUse.OPTIONAL;
  }

  @Override
  public void write(Reading reading, BatchReader reader, PairWriter out) throws IOException {
    // If no partition gives a key more than its share of the limit, all of them together do not.
    long mostPairs =
        attempt.plan.rule().maxKeyPairs()
            / (run.manifest().ordered() ? run.outputPartitions().size() : 1);
    long[] count = {0};
    RangeReader.Trace trace =
        passes.read(
            partition,
            reading,
            reader,
            batch -> {
              Vector keys = batch.key();
              if (!pairs.write(batch, keys, mostPairs, out)) {
                throw new Enough();
              }
              if (hashes != null) {
                hashes.write(LeaderPasses.hashes(keys));
              }
              count[0] += batch.size;
              attempt.context.progress(0, count[0]);
            });
    if (trace.read() == null) {
      throw new Enough();
    }
    pass = new LeaderPasses.Pass(reader.summary(), trace);
  }

  @Override
  public String where(long origin) {
    return passes.where(origin);
  }
}
