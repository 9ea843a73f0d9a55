package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.Layout;
import dev.tenon.jobs.join.driver.Followers;
import dev.tenon.jobs.join.driver.InputCheck;
import dev.tenon.jobs.join.driver.InputFaults;
import dev.tenon.jobs.join.driver.JoinChecks;
import dev.tenon.jobs.join.driver.OrderedOutput;
import dev.tenon.jobs.join.driver.Publications;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.state.LeaderPasses;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.jobs.run.Planner;
import dev.tenon.jobs.run.Schedule;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.jobs.run.Stages;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.Optional;
import org.apache.commons.io.function.IORunnable;

/** The stages of a join, chosen from those that have run and from what its run has stored. */
final class JoinStages implements Stages<Run> {
  private final PlanContext context;
  private final Schedule schedule;
  private final JoinPlan plan;
  private final Role role;
  private final Requirements required;

  private final Followers followers;

  JoinStages(PlanContext context, Schedule schedule, Followers followers) {
    this.followers = followers;
    this.schedule = schedule;
    this.context = context;

    plan = Plans.of(context.spec());
    role = Role.of(plan);
    required = Reports.required(plan);
  }

  Plan first(Storage storage, Movement movement, boolean mayStream) throws IOException {
    role.announce(context);

    Run wanted =
        new Run(storage, Plans.output(plan), InputPlan.of(storage, movement, context, mayStream));
    role.prepare(wanted, context);
    Run run = OutputClaim.take(wanted, plan.output().overwrite(), context);
    run.settleAs(wanted);
    declare(run);
    role.open(run, context);
    return new Planner<>(context, schedule, this).begin(run);
  }

  private void declare(Run run) throws IOException {
    context.declare(
        new Dataset(
            requireNonNull(run.report().getParent()).toString(),
            run.blocks().stream().map(blocks -> blocks.path().toString()).toList()));
  }

  /** Returns nothing if the run has given up. */
  Optional<Plan> next(Run run) throws IOException {
    return new Planner<>(context, schedule, this).next(run);
  }

  @Override
  public boolean isWritten(Run run) throws IOException {
    boolean all = true;
    Scans scans = new Scans(run);
    for (int partition : run.manifest().outputPartitions()) {
      if (run.joined(partition).isEmpty()) {
        role.reopen(run, scans, partition);
        all = false;
      }
    }
    return all;
  }

  @Override
  public StageKind writer() {
    return StageKind.JOIN;
  }

  /** A join that cannot go on as it began gives its run up instead. */
  @Override
  public boolean mustWriteAgain(Run run) {
    return false;
  }

  @Override
  public void judge(Run run) throws IOException {
    if (run.manifest().streamed()) {
      refusing(run, () -> checkStreamed(run));
    }
    if (!run.hasGivenUp()) {
      refusing(run, () -> Reports.refuseMisplacedKeys(run, role));
    }
  }

  /** What other runs check before they write, a streamed one checks before it shows its blocks. */
  private void checkStreamed(Run run) throws IOException {
    if (!new LeaderPasses(run).guessesHold() || !new JoinChecks(run).rivals().none()) {
      run.giveUp();
      return;
    }
    refuseFaults(run);
    new JoinChecks(run).afterSearch(role, context.now() * 1000);
    followers.count(run, context);
    if (!plan.require().isEmpty() && !run.hasGivenUp()) {
      run.judge(required, Reports.forecast(run, role));
    }
  }

  @Override
  public Plan finish(Run run) throws IOException {
    if (run.manifest().grows() && plan.party() == null && !run.storage().exists(run.report())) {
      for (Side side : Side.values()) {
        new Publications(context, run.manifest(), side).copyTo(run, true);
      }
    }
    return plan.party() != null && !schedule.hasHad(StageKind.READY)
        ? schedule.numbered(StageKind.READY, run, 1)
        : new Plan.Done(Json.of(Reports.publish(run, role, required).withStages(schedule.times())));
  }

  @Override
  public Optional<Plan> beforeWriting(Run run) throws IOException {
    if (run.manifest().streamed()) {
      run.beginStaging();
      return Optional.empty();
    }
    boolean sources = run.manifest().grows();
    if ((sources || plan.party() != null) && !schedule.hasHad(StageKind.INIT)) {
      return Optional.of(towardsStart(run));
    }
    Optional<Plan> matching =
        role.grows(run) || schedule.hasHad(StageKind.MATCH) ? Optional.empty() : towardsMatch(run);
    if (matching.isPresent()) {
      return matching;
    }
    if (judgesFirst(run)) {
      run.judge(required, Reports.forecast(run, role));
    }
    int senders = OrderedOutput.senders(run.manifest());
    if (senders > 0 && !schedule.hasHad(StageKind.SEND)) {
      return Optional.of(schedule.numbered(StageKind.SEND, run, senders));
    }
    if (run.manifest().ordered()) {
      new Scans(run).freeSent();
    }
    if (sources) {
      // Their first rows have settled the format, and so where the blocks lie.
      declare(run);
    }
    return Optional.empty();
  }

  /**
   * A run that overwrites checks its input first of all, so that a peer deletes nothing in vain.
   */
  private Plan towardsStart(Run run) throws IOException {
    if (run.isWaiting()) {
      Optional<Plan> reading = run.manifest().grows() ? checkOnce(run) : readFiles(run);
      if (reading.isPresent()) {
        return reading.get();
      }
      role.checked(run, context);
    }
    return schedule.numbered(StageKind.INIT, run, 1);
  }

  /**
   * Returns the next stage over finished files, up to the one that finds their pairs, if one is
   * left.
   */
  private Optional<Plan> towardsMatch(Run run) throws IOException {
    Optional<Plan> reading = readFiles(run);
    if (reading.isPresent()) {
      return reading;
    }
    if (!run.storage().exists(run.layoutFile())) {
      refusing(run, () -> new JoinChecks(run).afterSearch(role, context.now() * 1000));
    }
    run.publish(surveyed(run), run.layoutFile());
    Optional<Role.Stage> own = role.nextStage(run, context.stages());
    if (own.isPresent()) {
      return Optional.of(schedule.numbered(own.get().name(), run, own.get().tasks()));
    }
    return run.manifest().ordered() || judgesFirst(run)
        ? Optional.of(schedule.perPartition(StageKind.MATCH, run, run.manifest().partitions()))
        : Optional.empty();
  }

  private Optional<Plan> scanFiles(Run run) throws IOException {
    int scans = run.manifest().scans().size();
    if (!schedule.hasHad(StageKind.SCAN) && scans > 0) {
      new Scans(run).checkSpace();
      return Optional.of(schedule.numbered(StageKind.SCAN, run, scans));
    }
    return Optional.of(Schedule.rescans(run, 0, new Scans(run).settle()))
        .filter(again -> !again.isEmpty())
        .map(again -> schedule.stage(StageKind.RESCAN, again));
  }

  /** The next stage that reads or checks finished files, if one is left. */
  private Optional<Plan> readFiles(Run run) throws IOException {
    Optional<Plan> scan = scanFiles(run);
    if (scan.isPresent()) {
      return scan;
    }
    if (!schedule.hasHad(StageKind.CHECK)) {
      refusing(run, () -> refuseFaults(run));
    }
    return InputCheck.needed(plan, run.isWaiting()) || !new JoinChecks(run).rivals().none()
        ? checkOnce(run)
        : Optional.empty();
  }

  private Optional<Plan> checkOnce(Run run) {
    return schedule.hasHad(StageKind.CHECK)
        ? Optional.empty()
        : Optional.of(schedule.perPartition(StageKind.CHECK, run, run.manifest().partitions()));
  }

  private Layout surveyed(Run run) throws IOException {
    Scans scans = new Scans(run);
    return run.manifest()
        .layout()
        .surveyed(plan, scans.summaries(Side.LEADER), scans.summaries(Side.FOLLOWER));
  }

  private void refuseFaults(Run run) throws IOException {
    Layout layout = run.manifest().streamed() ? run.layout() : surveyed(run);
    new Conversions(plan, layout).refuseColumns();
    for (Side side : Side.values()) {
      ScanSummary read = new Scans(run).total(side);
      if (read.invalid() > 0 && read.invalid() == read.rows()) {
        throw badInput("Every row of the %s is invalid: %s.", side.word(), read.firstFlaw());
      }
      InputFaults.refuse(run.storage(), plan, layout, side, read);
    }
    new JoinChecks(run).afterScans(role, context.now() * 1000);
  }

  /** Only a check of the input marks a run as refused. One that lacks room or rights can resume. */
  private static void refusing(Run run, IORunnable check) throws IOException {
    run.refusing(
        () -> {
          check.run();
          return run;
        });
  }

  /** Rows of a source or a peer are written as they come, and so are judged at the end. */
  private boolean judgesFirst(Run run) {
    return !plan.require().isEmpty() && !run.manifest().grows() && plan.party() == null;
  }
}
