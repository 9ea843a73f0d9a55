package dev.tenon.jobs.join.driver;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Context;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Allowance;
import dev.tenon.engine.scan.FollowerScanner;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.FollowerTable;
import dev.tenon.engine.write.Layout;
import dev.tenon.jobs.join.state.FollowerLoads;
import dev.tenon.jobs.join.state.LeaderPasses;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.output.Loaded;
import dev.tenon.jobs.output.Turns;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;

/** The followers that a process holds in memory, for all its slots. */
public final class Followers {
  /** A follower is small if a slot has this many times its files' bytes. */
  private static final int SMALL = 16;

  private final Loaded<FollowerTable> tables = new Loaded<>();
  private final Turns turns = new Turns();
  private final int batchRows;

  public Followers(int batchRows) {
    this.batchRows = batchRows;
  }

  /**
   * Gives some work the follower that a partition of the output meets, or gives the run up if that
   * does not fit. A small follower has a slot's share of the memory. Any other that the slots share
   * may have all of it, for which runs take turns.
   */
  void using(Run run, Context context, int partition, IOConsumer<FollowerTable> work)
      throws IOException {
    Manifest manifest = run.manifest();
    long most = memory(context, Plans.of(context.spec()), !manifest.folders());
    boolean small =
        manifest.follower().stream().mapToLong(InputFile::size).sum() < context.memory() / SMALL;
    long memory = small ? Math.min(most, context.memory()) : most;
    IOFunction<Integer, FollowerTable> load = number -> load(run, context, number, memory);
    IORunnable all =
        () ->
            work.accept(
                manifest.ordered()
                    ? requireNonNull(tables.of(run, List.of(0), load).get(0))
                    : load.apply(partition));
    try {
      if (memory > context.memory()) {
        turns.take(run.name(), () -> context.progress(0, 0), all);
      } else {
        all.run();
      }
    } catch (Allowance.Exceeded | StreamedOutput.Enough e) {
      run.giveUp();
    }
  }

  /** Reads and checks a partition's follower, and settles the output's columns. */
  private FollowerTable load(Run run, Context context, int partition, long memory)
      throws IOException {
    // The slots that have waited for a load which gave up need not try again.
    if (run.hasGivenUp()) {
      throw new StreamedOutput.Enough();
    }
    Manifest manifest = run.manifest();
    JoinPlan plan = Plans.of(context.spec(), manifest);
    Layout planned = manifest.layout();
    // Reading and writing need some room too.
    Allowance allowance = new Allowance(Math.min(Index.MAX_BYTES, memory / 8 * 7));
    FollowerTable.Builder table =
        new FollowerTable.Builder(allowance, planned.format(Side.FOLLOWER).isColumnar());
    FollowerScanner.Result read =
        new FollowerScanner(
                run.storage(),
                plan.input(Side.FOLLOWER),
                planned.follower(),
                () -> planned.survey(plan, Side.FOLLOWER),
                batchRows,
                allowance,
                () -> context.progress(0, 0))
            .scan(
                manifest.followerScans(partition).stream()
                    .map(
                        scan ->
                            new FollowerScanner.Piece(
                                scan.first(), scan.ranges(manifest.follower())))
                    .toList(),
                // In folders the other slots have followers of their own. With two threads, one
                // reads while the table takes the other's piece.
                Math.max(2, context.slots() / manifest.partitions().size()),
                table);
    ScanSummary total = read.summaries().stream().reduce(ScanSummary.NONE, ScanSummary::plus);
    Layout layout = planned.surveyed(plan, List.of(), read.summaries());
    new Conversions(plan, layout).refuseColumns();
    InputFaults.refuse(run.storage(), plan, layout, Side.FOLLOWER, total);
    if (!new FollowerLoads(run).store(partition, total, read.checksum())
        || !JoinReadings.of(plan, planned, ScanSummary.NONE, total).rivals().none()) {
      throw new StreamedOutput.Enough();
    }
    run.publish(layout, run.layoutFile());
    return table.finish();
  }

  /** Returns the store of the rows that a table has left in their files. */
  static RowStore rows(JoinAttempt attempt, int partition) {
    Manifest manifest = attempt.run.manifest();
    NavigableMap<Integer, RowStore.Piece> files = new TreeMap<>();
    for (InputScan scan : manifest.followerScans(partition)) {
      for (int file = scan.first(); file < scan.first() + scan.count(); file++) {
        files.put(file, new RowStore.Piece(manifest.follower().get(file), 0, null));
      }
    }
    return new RowStore(
        attempt.run.storage(), attempt.run.scratch(), files, attempt.access(Side.FOLLOWER));
  }

  /** Returns the memory for a follower that all slots share, or for that of one partition. */
  public static long memory(Context context, JoinPlan plan, boolean shared) {
    long all = context.memory() * context.slots();
    return (plan.memory() == 0 ? all : Math.min(all, plan.memory()))
        / (shared ? 1 : context.slots());
  }

  /** Counts the rows of a follower that every range of the leader has streamed past. */
  public void count(Run run, Context context) throws IOException {
    if (run.manifest().ordered() && !run.storage().exists(run.matchedFile(0))) {
      BitSet wanted = new LeaderPasses(run).wanted();
      using(
          run,
          context,
          0,
          table ->
              run.publish(
                  table.count(wanted, run.manifest().plan().rule(), false), run.matchedFile(0)));
    }
    tables.forget(run);
  }
}
