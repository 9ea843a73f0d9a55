package dev.tenon.peer.task;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.spi.Context;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.KeySupplier;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Publications;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.PeerTerms;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.mail.Terms;
import dev.tenon.peer.psi.Intersection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A join with another party: its terms first, the wait for the peer at each end, and its
 * partitions.
 */
public final class PartyRole implements Role {

  private static final int SAMPLED_FOLDERS = 16;
  private static final int SAMPLED_ROWS = 64;
  private static final long HOUR_MICROS = 3600 * Times.MICROS_PER_SECOND;

  static Mailbox mailbox(Run run) {
    return new Mailbox(run.storage(), run.folder());
  }

  private static Notices notices(Context context) {
    return new Notices(context.state(), context.job());
  }

  private static boolean follows(Run run) {
    return Side.FOLLOWER.word().equals(run.output().party());
  }

  /** So that the peer hears of a refusal too. */
  @Override
  public void announce(Context context) {
    notices(context).announce();
  }

  @Override
  public void prepare(Run wanted, Context context) throws IOException {
    Privacy.prepare(wanted, context);
  }

  /** Tells the peer port where the run is. */
  @Override
  public void open(Run run, Context context) throws IOException {
    // The claim may have begun a new run in place of the one that could have been resumed.
    Privacy.refuseWhatShowsKeys(run);
    mailbox(run).createFolder();
    if (run.manifest().plan().link().isPrivate()) {
      Intersection.createFolder(run);
    }
    Notices notices = notices(context);
    notices
        .address()
        .set(
            new Notices.Address(
                run.folder().toString(),
                new Terms(run.manifest().run(), run.manifest().grows(), options(run, context)),
                context.restarts()));
    notices.posted().add(1);
  }

  /** Lets the peer port begin, for a run that has held it back. */
  @Override
  public void checked(Run run, Context context) throws IOException {
    mailbox(run).mark(Mailbox.Mark.CHECKED);
    notices(context).posted().add(1);
  }

  private static Map<String, String> options(Run run, Context context) throws IOException {
    JoinPlan plan = run.manifest().plan();
    Map<String, String> options = new TreeMap<>(plan.peer().orElseThrow().terms());
    options.put(Terms.PARTITIONS, Integer.toString(run.manifest().partitions().size()));

    String source = Publications.sourceName(plan, follows(run) ? Side.FOLLOWER : Side.LEADER);
    // Of a source, only files that are there and are split by key say how it is partitioned.
    if (run.manifest().partitions().size() > 1
        && (source == null
            || context.sources().publications(source, 0).stream()
                .anyMatch(file -> file.path() != null && file.partition() == null))) {
      options.put(
          "the partitioning",
          followsCityHash(run, plan)
              ? "by CityHash32 of the key"
              : "by folders that do not follow CityHash32");
    }
    return options;
  }

  private static boolean followsCityHash(Run run, JoinPlan plan) throws IOException {
    Manifest manifest = run.manifest();
    for (InputScan scan :
        manifest.scans().stream()
            .filter(scan -> manifest.folders() && scan.beginsFile())
            .limit(SAMPLED_FOLDERS)
            .toList()) {
      KeyReader reader = new KeyReader(plan.input(scan.side()));
      try (Rows rows =
          reader.open(
              run.storage(),
              manifest.files(scan.side()).get(scan.first()).toPath(),
              reader.reading(manifest.layout().shape(scan.side())))) {
        for (int row = 0; row < SAMPLED_ROWS && rows.next(); row++) {
          if (reader.read(rows) == null
              && reader.key.length > 0
              && CityHash32.partition(reader.key, manifest.partitions().size())
                  != scan.partition()) {
            return false;
          }
        }
      }
    }
    return true;
  }

  @Override
  public void reopen(Run run, Scans scans, int partition) {
    if (mailbox(run).has(Mailbox.Mark.WRITTEN)) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Blocks of partition "
              + partition
              + " are missing, and the peer has sent all that it will; run both parties again"
              + " with --overwrite.");
    }
  }

  /** A follower also goes step by step behind a leader that has a source. */
  @Override
  public boolean grows(Run run) throws IOException {
    return run.manifest().grows()
        || (follows(run) && mailbox(run).peer().filter(Terms::grows).isPresent());
  }

  @Override
  public Optional<Pause> awaitStart(JoinAttempt attempt) {
    Map<String, Long> seen = count(attempt, Notices.WHOLE_JOIN);
    boolean served =
        Boolean.TRUE.equals(notices(attempt.context).served().get().value().as(Boolean.class));
    return await(
            attempt,
            Mailbox.Mark.PROCESSING,
            served ? "the peer to start" : "a master with --peer-listen")
        .map(wait -> wait.or(seen));
  }

  @Override
  public Optional<Stage> nextStage(Run run, List<String> done) throws IOException {
    Privacy.refuseOutdated(run);
    return run.manifest().plan().link().isPrivate()
        ? Intersection.next(run, done)
        : Optional.empty();
  }

  @Override
  public Optional<Pause> work(JoinAttempt attempt, int number) throws IOException {
    Privacy.refuseOutdated(attempt.run);
    return Intersection.work(attempt, number);
  }

  /** The keys of this party's own side. */
  static KeySupplier ownKeys(JoinAttempt attempt, int partition, boolean grows) throws IOException {
    return attempt.plan.link().isPrivate()
        ? Intersection.keys(attempt, partition)
        : Role.ownKeys(attempt, requireNonNull(attempt.plan.party()), partition, grows);
  }

  private static boolean isTenon(Run run) throws IOException {
    return mailbox(run).peer().filter(Terms::fromTenon).isPresent();
  }

  /** The leader learns that end, so it is rounded. Fedlearner expects an answer for every row. */
  @Override
  public long censoringEnd(Run run, long end) throws IOException {
    return !isTenon(run)
        ? Long.MAX_VALUE
        : end == Long.MIN_VALUE ? end : end - Math.floorMod(end, HOUR_MICROS);
  }

  @Override
  public Findings findings(Run run) throws IOException {
    List<String> steps =
        mailbox(run)
            .peer()
            .map(
                peer ->
                    peer.options().get(PeerTerms.keyAs(follows(run) ? Side.LEADER : Side.FOLLOWER)))
            .map(text -> List.of(text.split(",")))
            .orElse(List.of());
    JoinPlan plan = run.manifest().plan();
    return plan.link().isPrivate()
        ? Intersection.findings(run, steps)
        : new Findings(
            JoinReport.Counts.NONE,
            null,
            steps,
            plan.labels() && plan.observed().isOpenEnded() && !isTenon(run)
                ? List.of(
                    "With Fedlearner, only --observed leaves out the leader rows whose window"
                        + " passes the end of this log; without it their negatives may be false.")
                : List.of());
  }

  @Override
  public Optional<Pause> join(JoinAttempt attempt, int partition) throws IOException {
    Privacy.refuseOutdated(attempt.run);
    Notices notices = notices(attempt.context);
    Map<String, Long> mail = count(attempt, partition);
    Optional<Pause> wait =
        follows(attempt.run)
            ? new FollowerBlocks(attempt, notices, partition, grows(attempt.run)).advance()
            : LeaderStep.advance(attempt, notices, partition);
    return wait.map(some -> some.or(mail));
  }

  @Override
  public Optional<Pause> awaitEnd(JoinAttempt attempt) throws IOException {
    if (!mailbox(attempt.run).has(Mailbox.Mark.WRITTEN)) {
      mailbox(attempt.run).mark(Mailbox.Mark.WRITTEN);
      notices(attempt.context).posted().add(1);
    }
    return await(attempt, Mailbox.Mark.DONE, "the peer to finish");
  }

  private static Optional<Pause> await(JoinAttempt attempt, Mailbox.Mark mark, String reason) {
    Map<String, Long> seen = count(attempt, Notices.WHOLE_JOIN);
    return mailbox(attempt.run).has(mark)
        ? Optional.empty()
        : Optional.of(new Pause(reason, seen, 0));
  }

  private static Map<String, Long> count(JoinAttempt attempt, int partition) {
    String event = notices(attempt.context).event(partition);
    return Map.of(event, attempt.context.count(event));
  }

  @Override
  public Keys leaderKeys(Run run, int partition) throws IOException {
    return follows(run)
        ? mailbox(run).keys(mailbox(run).spans(partition, 0))
        : Role.super.leaderKeys(run, partition);
  }
}
