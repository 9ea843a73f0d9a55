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
import dev.tenon.jobs.output.Planner;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.jobs.output.Stages;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;

/** The stages of a join, chosen from those that have run and from what its run has stored. */
final class JoinStages implements Stages<Run> {
  private final PlanContext context;
  private final StageTimes times;
  private final JoinPlan plan;
  private final Role role;
  private final Requirements required;
  private final List<JoinStage> done;

  private final int firstStage;
  private final Followers followers;

  JoinStages(PlanContext context, int firstStage, Followers followers) {
    this.followers = followers;
    this.firstStage = firstStage;
    this.context = context;
    times = StageTimes.of(context);
    plan = Plans.of(context.spec());
    role = Role.of(plan);
    required = Reports.required(plan);
    done = context.stages().stream().skip(firstStage).map(JoinStage::of).toList();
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
    return new Planner<>(context, this).begin(run);
  }

  private void declare(Run run) throws IOException {
    context.declare(
        new Dataset(
            requireNonNull(run.report().getParent()).toString(),
            run.blocks().stream().map(blocks -> blocks.path().toString()).toList()));
  }

  /** Returns nothing if the run has given up. */
  Optional<Plan> next(Run run) throws IOException {
    return new Planner<>(context, this)
        .next(
            run,
            !done.contains(JoinStage.JOIN)
                ? Planner.Reached.BEFORE_WRITING
                : done.get(done.size() - 1) == JoinStage.JOIN
                    ? Planner.Reached.WRITTEN
                    : Planner.Reached.SHOWN);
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
  public Plan writing(Run run) {
    return perPartition(JoinStage.JOIN, run);
  }

  @Override
  public Plan indexing(Run run) {
    return single(JoinStage.INDEX, run);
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

  private Optional<Plan> beforeStreaming(Run run) throws IOException {
    Optional<Plan> reading = scanFiles(run);
    if (reading.isEmpty()) {
      refusing(run, () -> refuseFaults(run));
      if (!new JoinChecks(run).rivals().none()) {
        run.giveUp();
      }
      run.publish(surveyed(run), run.layoutFile());
      run.beginStaging();
    }
    return reading;
  }

  @Override
  public Plan finish(Run run) throws IOException {
    if (run.manifest().grows() && plan.party() == null && !run.storage().exists(run.report())) {
      for (Side side : Side.values()) {
        new Publications(context, run.manifest(), side).copyTo(run, true);
      }
    }
    return plan.party() != null && !done.contains(JoinStage.READY)
        ? single(JoinStage.READY, run)
        : new Plan.Done(Json.of(Reports.publish(run, role, required).withStages(times.ended())));
  }

  @Override
  public Optional<Plan> beforeWriting(Run run) throws IOException {
    if (run.manifest().streamed()) {
      return beforeStreaming(run);
    }
    boolean sources = run.manifest().grows();
    if ((sources || plan.party() != null) && !done.contains(JoinStage.INIT)) {
      return Optional.of(towardsStart(run));
    }
    Optional<Plan> matching =
        role.grows(run) || done.contains(JoinStage.MATCH) ? Optional.empty() : towardsMatch(run);
    if (matching.isPresent()) {
      return matching;
    }
    if (judgesFirst(run)) {
      run.judge(required, Reports.forecast(run, role));
    }
    int senders = OrderedOutput.senders(run.manifest());
    if (senders > 0 && !done.contains(JoinStage.SEND)) {
      return Optional.of(numbered(JoinStage.SEND.nameInTracker(), senders, run));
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
    return single(JoinStage.INIT, run);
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
      return Optional.of(numbered(own.get().name(), own.get().tasks(), run));
    }
    return run.manifest().ordered() || judgesFirst(run)
        ? Optional.of(perPartition(JoinStage.MATCH, run))
        : Optional.empty();
  }

  private Optional<Plan> scanFiles(Run run) throws IOException {
    int scans = run.manifest().scanned().size();
    if (!done.contains(JoinStage.SCAN) && scans > 0) {
      new Scans(run).checkSpace();
      return Optional.of(numbered(JoinStage.SCAN.nameInTracker(), scans, run));
    }
    return Optional.of(new Scans(run).settle())
        .filter(again -> !again.isEmpty())
        .map(
            again ->
                stage(
                    JoinStage.RESCAN,
                    again.stream().map(reading -> new Piece(run, reading.scan(), reading.start())),
                    false));
  }

  /** The next stage that reads or checks finished files, if one is left. */
  private Optional<Plan> readFiles(Run run) throws IOException {
    Optional<Plan> scan = scanFiles(run);
    if (scan.isPresent()) {
      return scan;
    }
    if (!done.contains(JoinStage.CHECK)) {
      refusing(run, () -> refuseFaults(run));
    }
    return InputCheck.needed(plan, run.isWaiting()) || !new JoinChecks(run).rivals().none()
        ? checkOnce(run)
        : Optional.empty();
  }

  private Optional<Plan> checkOnce(Run run) {
    return done.contains(JoinStage.CHECK)
        ? Optional.empty()
        : Optional.of(perPartition(JoinStage.CHECK, run));
  }

  private Layout surveyed(Run run) throws IOException {
    Scans scans = new Scans(run);
    return run.manifest()
        .layout()
        .surveyed(plan, scans.summaries(Side.LEADER), scans.summaries(Side.FOLLOWER));
  }

  private void refuseFaults(Run run) throws IOException {
    Layout layout = surveyed(run);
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

  private Plan numbered(String stage, int tasks, Run run) {
    return stage(
        stage, IntStream.range(0, tasks).mapToObj(number -> new Piece(run, number, null)), false);
  }

  private Plan single(JoinStage stage, Run run) {
    return stage(stage, Stream.of(new Piece(run, 0, null)), false);
  }

  private Plan perPartition(JoinStage stage, Run run) {
    return stage(
        stage,
        (stage == JoinStage.JOIN ? run.manifest().outputPartitions() : run.manifest().partitions())
            .stream().map(partition -> new Piece(run, partition, null)),
        true);
  }

  private Plan stage(JoinStage stage, Stream<Piece> pieces, boolean partitions) {
    return stage(stage.nameInTracker(), pieces, partitions);
  }

  private Plan stage(String name, Stream<Piece> pieces, boolean partitions) {
    List<Plan.Task> tasks = new ArrayList<>();
    pieces.forEachOrdered(
        piece ->
            tasks.add(
                new Plan.Task(
                    Json.of(tasks.isEmpty() ? piece.with(times, firstStage) : piece),
                    partitions ? piece.number() : -1)));
    return new Plan.Stage(name, tasks);
  }

  /** Rows of a source or a peer are written as they come, and so are judged at the end. */
  private boolean judgesFirst(Run run) {
    return !plan.require().isEmpty() && !run.manifest().grows() && plan.party() == null;
  }
}
