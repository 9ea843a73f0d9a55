package dev.tenon.jobs.join.driver;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Context;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.FollowerTable;
import dev.tenon.jobs.join.state.LeaderPasses;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.output.Loaded;
import dev.tenon.jobs.output.Turns;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;

/** The followers that a process holds in memory, for all its slots. */
public final class Followers {
  private final Loaded<FollowerTable> tables = new Loaded<>();
  private final Turns turns = new Turns();

  /**
   * Gives some work the follower that a partition of the output meets, or gives the run up if that
   * does not fit.
   */
  void using(Run run, Context context, int partition, IOConsumer<FollowerTable> work)
      throws IOException {
    Manifest manifest = run.manifest();
    Scans scans = new Scans(run);
    Keys keys = scans.keys(Side.FOLLOWER, partition, 0);
    Keys rest = scans.keys(Side.FOLLOWER, partition, 1);
    boolean shared = !manifest.folders();
    long memory = memory(context, Plans.of(context.spec()), shared);
    long cost = FollowerTable.cost(keys, rest);
    Runnable keepAlive = () -> context.progress(0, 0);
    IOFunction<Integer, FollowerTable> load =
        any ->
            new FollowerTable(
                keys, rest, manifest.layout().format(Side.FOLLOWER).isColumnar(), keepAlive);
    IORunnable all =
        () ->
            work.accept(
                manifest.ordered()
                    ? requireNonNull(tables.of(run, List.of(0), load).get(0))
                    : load.apply(0));
    // Loading and writing need some room too.
    if (cost > memory / 8 * 7) {
      run.giveUp();
    } else if (cost > context.memory()) {
      turns.take(run.name(), keepAlive, all);
    } else {
      all.run();
    }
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
