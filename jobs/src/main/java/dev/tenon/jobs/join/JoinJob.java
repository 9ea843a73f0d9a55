package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.match.KeyChecks;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Notices;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.Movement;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.records.block.Output;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The join. Its first stage reads and checks all input and keeps the keys, so that bad input is
 * refused before any block is written or deleted. Its last stage joins and writes one partition per
 * task.
 */
public final class JoinJob implements JobType {
  /**
   * Waits for the peer, if there is one. Over sources it takes the place of the scan, and each
   * partition reads its own files.
   */
  private static final String INIT = "init";

  private static final String SCAN = "scan";

  /** With a number behind it: reads the ranges again whose start was guessed wrongly. */
  private static final String RESCAN = "rescan-";

  private static final String CHECK = "check";
  private static final String JOIN = "join";

  /** Between two parties: waits until the other one has finished too. */
  private static final String READY = "ready";

  /** The run of the latest task, since a manifest can list many thousands of files. */
  private volatile @Nullable Run latest;

  private final Movement movement;

  /**
   * A task's payload and its result: a scan's number or a partition, in a run.
   *
   * @param start of a range that is read again
   */
  private record Piece(String run, int number, RangeReader.@Nullable Start start) {
    Piece(Run run, int number) {
      this(run.manifest().run(), number, null);
    }
  }

  public JoinJob() {
    this(Movement.USUAL);
  }

  JoinJob(Movement movement) {
    this.movement = movement;
  }

  @Override
  public String name() {
    return JoinSpec.TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    if (context.stages().isEmpty()) {
      JoinPlan plan = Plans.of(context.spec());
      if (plan.party() != null) {
        // First of all, so that the peer hears of a refusal too.
        new Notices(context.state(), context.job()).announce();
      }
      Storage storage = new Storage(context.roots());

      Run run =
          OutputClaim.take(
              storage, Plans.output(plan), InputPlan.of(storage, movement, context), context);
      context.declare(
          new Dataset(
              requireNonNull(run.output().report().getParent()).toString(),
              run.output().sides(plan.output().merge()).stream()
                  .map(side -> run.output().blocks(side).toString())
                  .toList()));
      if (plan.party() != null) {
        PartyPlan.open(run, context);
      }
      return run.isWaiting() ? next(run, context) : begin(run, context);
    }
    Run run = run(context, context.results().get(0).as(Piece.class));
    if (!context.stages().contains(JOIN)) {
      return next(run, context);
    }
    return run.output().party() != null && !context.stages().contains(READY)
        ? single(READY, run)
        : new Plan.Done(Json.of(Reports.publish(run)));
  }

  /** The next stage up to the join itself. */
  private static Plan next(Run run, PlanContext context) throws IOException {
    List<String> done = context.stages();
    JoinPlan plan = run.manifest().plan();
    boolean waiting = run.isWaiting();
    boolean starts = (run.manifest().grows() || plan.party() != null) && !done.contains(INIT);
    // A run that overwrites checks its input first of all, so that a peer deletes nothing in vain.
    if (waiting && run.manifest().grows() && !done.contains(CHECK) && !done.contains(INIT)) {
      return perPartition(CHECK, run);
    }
    if (starts ? waiting && !run.manifest().grows() : !run.grows()) {
      if (!done.contains(SCAN) && !run.manifest().scans().isEmpty()) {
        new Scans(run).checkSpace();
        return scans(run);
      }
      List<Scans.Reading> again = new Scans(run).settle();
      if (!again.isEmpty()) {
        return new Plan.Stage(
            RESCAN + done.size(),
            again.stream()
                .map(
                    reading ->
                        Plan.Task.of(
                            new Piece(run.manifest().run(), reading.scan(), reading.start())))
                .toList());
      }
      refuseIfAllInvalid(run);
      if (!done.contains(CHECK)
          && (KeyChecks.needed(plan.rule()) || (waiting && Attempt.mayPassPairLimit(plan)))) {
        return perPartition(CHECK, run);
      }
    }
    if (starts) {
      if (waiting && plan.party() != null) {
        PartyPlan.checked(run, context);
      }
      return single(INIT, run);
    }
    if (!run.grows()) {
      run.publish(
          run.manifest()
              .layout()
              .surveyed(plan, run.summaries(Side.LEADER), run.summaries(Side.FOLLOWER)),
          run.layoutFile());
    }
    OutputClaim.install(run, context);
    return perPartition(JOIN, run);
  }

  private static Plan single(String stage, Run run) {
    return new Plan.Stage(stage, List.of(Plan.Task.of(new Piece(run, 0))));
  }

  private static Plan scans(Run run) {
    return new Plan.Stage(
        SCAN,
        IntStream.range(0, run.manifest().scans().size())
            .mapToObj(number -> Plan.Task.of(new Piece(run, number)))
            .toList());
  }

  private static Plan begin(Run run, PlanContext context) throws IOException {
    boolean whole = true;
    Scans scans = new Scans(run);
    for (int partition : run.manifest().partitions()) {
      if (run.joined(partition).isEmpty()) {
        if (run.mailbox().has(Mailbox.Mark.WRITTEN)) {
          throw new TenonException(
              ErrorCode.CONFLICT,
              "Blocks of partition "
                  + partition
                  + " are missing, and the peer has sent all that it will; run both parties again"
                  + " with --overwrite.");
        }
        if (whole) {
          run.storage().delete(run.output().report());
        }
        whole = false;
        if (run.output().party() == null) {
          scans.reopen(partition);
        }
      }
    }
    // Where every partition is there, the tasks only enter its blocks in this job's index.
    return whole ? perPartition(JOIN, run) : next(run, context);
  }

  private static void refuseIfAllInvalid(Run run) throws IOException {
    for (Side side : Side.values()) {
      ScanSummary read = run.summaries(side).stream().reduce(ScanSummary.NONE, ScanSummary::plus);
      if (read.invalid() > 0 && read.invalid() == read.rows()) {
        run.refuse();
        throw badInput("Every row of the %s is invalid: %s.", side.word(), read.firstFlaw());
      }
    }
  }

  private static Plan perPartition(String stage, Run run) {
    return new Plan.Stage(
        stage,
        run.manifest().partitions().stream()
            .map(partition -> new Plan.Task(Json.of(new Piece(run, partition)), partition))
            .toList());
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    Piece piece = context.payload().as(Piece.class);
    Run run = run(context, piece);
    Optional<Outcome> waiting = Optional.empty();
    try (Attempt attempt = new Attempt(run, context)) {
      switch (context.stage()) {
        case JOIN -> waiting = attempt.join(piece.number());
        case CHECK -> waiting = attempt.check(piece.number());
        case INIT -> waiting = init(run, context, attempt);
        case READY -> waiting = PartyPlan.awaitEnd(run, context);
        default -> attempt.scan(piece.number(), piece.start());
      }
    } catch (TenonException e) {
      if (e.code() == ErrorCode.BAD_INPUT) {
        run.refuse();
      }
      throw e;
    } catch (InternalError e) {
      throw run.storage()
          .blame(
              e,
              Stream.of(Side.values())
                  .flatMap(side -> run.manifest().files(side).stream())
                  .toList());
    }
    return waiting.orElse(Outcome.done(piece));
  }

  private static Optional<Outcome> init(Run run, TaskContext context, Attempt attempt)
      throws IOException {

    Optional<Outcome> waiting =
        run.output().party() == null ? Optional.empty() : PartyPlan.awaitStart(run, context);
    return waiting.isEmpty() && run.grows() ? SourceLayout.fix(run, context, attempt) : waiting;
  }

  private Run run(Context context, Piece piece) throws IOException {
    Storage storage = new Storage(context.roots());
    Output output = Plans.output(Plans.of(context.spec()));
    Run known = latest;
    Run run =
        known != null
                && known.manifest().run().equals(piece.run())
                && storage.exists(known.folder())
            ? new Run(storage, output, known.manifest())
            : Run.find(storage, output, piece.run()).orElse(null);
    if (run == null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          output.folder()
              + " was overwritten or taken over by a later job, or not every worker sees the same"
              + " folder there.");
    }
    latest = run;
    return run;
  }
}
