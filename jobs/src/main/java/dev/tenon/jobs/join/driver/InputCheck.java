package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.match.KeyChecks;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.TakenFiles;
import dev.tenon.jobs.output.OwnInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Holds all that a partition has been given so far to the join's demands, before any block is
 * written or deleted.
 */
public final class InputCheck {
  private InputCheck() {}

  /**
   * Whether finished files need it. A run that is to replace another also looks for keys with too
   * many pairs.
   */
  public static boolean needed(JoinPlan plan, boolean replaces) {
    return KeyChecks.needed(plan.rule()) || (replaces && mayPassPairLimit(plan));
  }

  private static boolean mayPassPairLimit(JoinPlan plan) {
    return plan.party() == null && plan.rule().multiplies();
  }

  /** Returns how to wait, unless the check is done. */
  public static Optional<Pause> run(JoinAttempt attempt, int partition) throws IOException {
    Run run = attempt.run;
    attempt.newStaging();
    List<Keys> sides = new ArrayList<>();
    for (Input input : attempt.plan.inputs()) {
      if (input.isPeer()) {
        continue;
      }
      KeySupplier supplier = Role.ownKeys(attempt, input.side(), partition, run.manifest().grows());
      InputState read = InputState.START;
      do {
        read = supplier.readOn(read);
      } while (supplier.hasMore(read));
      if (supplier.isHeldUp()) {
        return Optional.of(
            new Pause(
                "the scan of a file of " + input.label(),
                Map.of(),
                PartitionDriver.HELD_UP_MILLIS));
      }
      if (run.manifest().grows()) {
        OwnInput.refuse(
            run.storage(),
            new Publications(attempt.context, run.manifest(), input.side())
                .lookedAfterBy(partition, new TakenFiles(run, input.side(), partition)),
            run.output().places(run.storage()),
            run.output().folder());
      }
      Keys keys = supplier.keys(read);
      supplier.check(read, keys);
      sides.add(keys);
    }
    if (!run.manifest().grows()) {
      JoinChecks.search(attempt, partition);
    }
    if (run.isWaiting() && mayPassPairLimit(attempt.plan)) {
      // Setting up the search is what finds such a key.
      attempt.matching().partners(sides.get(0), sides.get(1));
    }
    return Optional.empty();
  }
}
