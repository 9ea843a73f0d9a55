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
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;

/** The followers that a process holds in memory, for all its slots. */
public final class Followers {

  private final Loaded<FollowerTable> tables = new Loaded<>();
  private final Turns turns = new Turns();
  private final int batchRows;

  public Followers(int batchRows) {
    this.batchRows = batchRows;
  }

  /**
   * Gives some work the follower that a partition of the output meets, or gives the run up if that
   * does not fit. A table that needs more than a slot's share of the memory is used only in its
   * run's turn.
   */
  void using(Run run, Context context, int partition, IOConsumer<FollowerTable> work)
      throws IOException {
    try (Turns.Turn turn = turns.new Turn(run.name(), () -> context.progress(0, 0))) {
      IOFunction<Integer, FollowerTable> load = number -> load(run, context, number, turn);
      IOSupplier<FollowerTable> table =
          () ->
              run.manifest().ordered()
                  ? requireNonNull(tables.of(run, List.of(0), load).get(0))
                  : load.apply(partition);
      if (!tryUsing(table.get(), context, turn, work)) {
        // The task lets go of the table while it waits, so that the other run can have that memory.
        turn.take();
        work.accept(table.get());
      }
    } catch (Allowance.Exceeded | StreamedOutput.Enough e) {
      run.giveUp();
    }
  }

  private static boolean tryUsing(
      FollowerTable table, Context context, Turns.Turn turn, IOConsumer<FollowerTable> work)
      throws IOException {
    if (table.bytes > context.memory() && !turn.tryTake()) {
      return false;
    }
    work.accept(table);
    return true;
  }

  /** Reads and checks a partition's follower, and settles the output's columns. */
  private FollowerTable load(Run run, Context context, int partition, Turns.Turn turn)
      throws IOException {
    // The slots that have waited for a load which gave up need not try again.
    if (run.hasGivenUp()) {
      throw new StreamedOutput.Enough();
    }
    Manifest manifest = run.manifest();
    JoinPlan plan = Plans.of(context.spec(), manifest);
    Layout planned = manifest.layout();
    // Reading and writing need some room too.
    long memory = memory(context, plan, !manifest.folders()) / 8 * 7;
    Allowance allowance =
        new Allowance(Math.min(Index.MAX_BYTES, memory), context.memory(), turn::take);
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
                // In folders the other slots have followers of their own.
                Math.max(1, context.slots() / manifest.partitions().size()),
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
