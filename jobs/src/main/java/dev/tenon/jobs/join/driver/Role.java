package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.Journal;
import dev.tenon.jobs.join.state.OneStepJournal;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.join.state.StoredJournal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * What depends on who holds the two sides. By default both are here. The module that speaks to
 * another party provides a role of its own, as a service.
 */
public interface Role {
  Role ALONE = new Role() {};

  /** A stage of the role's own, under a name that no other stage of a join has. */
  record Stage(String name, int tasks) {}

  /**
   * What a role adds to the report.
   *
   * @param leader what is added to the counts of the leader's rows
   */
  record Findings(
      JoinReport.Counts leader,
      JoinReport.@Nullable Overlap overlap,
      List<String> peerKeyAs,
      List<String> warnings) {}

  static Role of(JoinPlan plan) {
    return plan.party() == null
        ? ALONE
        : ServiceLoader.load(Role.class, Role.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    badInput(
                        "A join with another party needs tenon-peer on the worker's class path."));
  }

  /** The keys of a side whose files are here. */
  static KeySupplier ownKeys(JoinAttempt attempt, Side side, int partition, boolean grows)
      throws IOException {
    return grows
        ? new PublishedKeys(attempt, side, partition)
        : ScannedKeys.of(attempt, side, partition);
  }

  static Journal journal(Run run, int partition, boolean grows) throws IOException {
    return grows ? new StoredJournal(run, partition).createFolders() : new OneStepJournal();
  }

  /** Called first of all, before the input is looked at. */
  default void announce(Context context) {}

  /** Called with the run that the job would begin, before it claims the output. */
  default void prepare(Run wanted, Context context) throws IOException {}

  /** Called once the job has its run. */
  default void open(Run run, Context context) throws IOException {}

  /** Called when a run that is to replace another has passed its checks. */
  default void checked(Run run, Context context) throws IOException {}

  /** Prepares a partition that a job finds not to be whole. */
  default void reopen(Run run, Scans scans, int partition) throws IOException {
    scans.reopen(partition);
  }

  /** Whether keys come step by step, so that each partition reads its files itself. */
  default boolean grows(Run run) throws IOException {
    return run.manifest().grows();
  }

  default Optional<Pause> awaitStart(JoinAttempt attempt) {
    return Optional.empty();
  }

  /** Returns how to wait, unless the partition is done. */
  default Optional<Pause> join(JoinAttempt attempt, int partition) throws IOException {
    boolean grows = grows(attempt.run);
    return new PartitionDriver(
            attempt,
            partition,
            journal(attempt.run, partition, grows),
            ownKeys(attempt, Side.LEADER, partition, grows),
            ownKeys(attempt, Side.FOLLOWER, partition, grows),
            attempt.context::commit)
        .advance(new MatchStep(attempt, partition, grows), attempt.run.joinedFile(partition));
  }

  /** The next stage between the scans and the join, after those of these names. */
  default Optional<Stage> nextStage(Run run, List<String> done) throws IOException {
    return Optional.empty();
  }

  /** Does a task of such a stage. Returns how to wait, unless it is done. */
  default Optional<Pause> work(JoinAttempt attempt, int number) throws IOException {
    throw new IllegalStateException("This role has no stage " + attempt.context.stage());
  }

  /** The end of the follower's log that leader rows are censored by, given its true end. */
  default long censoringEnd(Run run, long end) throws IOException {
    return end;
  }

  default Findings findings(Run run) throws IOException {
    return new Findings(JoinReport.Counts.NONE, null, List.of(), List.of());
  }

  default Optional<Pause> awaitEnd(JoinAttempt attempt) throws IOException {
    return Optional.empty();
  }

  /** All the leader's keys in a partition, where keys do not come step by step. */
  default Keys leaderKeys(Run run, int partition) throws IOException {
    return new Scans(run).keys(Side.LEADER, partition);
  }
}
