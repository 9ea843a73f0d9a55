package dev.tenon.peer.task;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.jobs.join.state.PeerTerms;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.output.OutputClaim;
import java.io.IOException;

/** Decides which runs may go on as private ones. */
final class Privacy {
  private static final String WAY_OUT =
      "; pass --share-keys, which shows the follower every key of the leader.";

  private Privacy() {}

  /**
   * Refuses what cannot be private before the output is touched, and deletes an unfinished run of
   * version 1 so that it starts again. A spec alone cannot be refused, since it may resume a plain
   * run from before private was the default.
   */
  static void prepare(Run wanted, Context context) throws IOException {
    Run resumed = wanted.held().filter(held -> held.difference(wanted) == null).orElse(null);
    if (resumed == null) {
      refuseWhatShowsKeys(wanted);
    } else if (isOutdated(resumed)) {
      OutputClaim.delete(resumed, context);
    }
  }

  static void refuseWhatShowsKeys(Run run) {
    JoinPlan plan = run.manifest().plan();
    if (!plan.link().isPrivate()) {
      return;
    }
    if (run.manifest().grows()) {
      throw badInput(
          "A private join needs all keys at the start, which a source does not give%s", WAY_OUT);
    }
    if (!plan.peer().orElseThrow().workers().isEmpty()) {
      throw badInput("Fedlearner, whose workers are named, has no private join%s", WAY_OUT);
    }
    if (plan.rule().keys() > 1) {
      throw badInput(
          "A private join cannot take --or-key, since a row that is shared by one key would show"
              + " its others%s",
          WAY_OUT);
    }
  }

  /** Stops a job that was in the middle of such a run when its cluster was upgraded. */
  static void refuseOutdated(Run run) throws IOException {
    if (isOutdated(run)) {
      throw new TenonException(ErrorCode.CONFLICT, PeerTerms.BEGUN_WITH_VERSION_1);
    }
  }

  private static boolean isOutdated(Run run) throws IOException {
    return Plans.hasOldProtocol(run.manifest()) && !run.storage().exists(run.report());
  }
}
