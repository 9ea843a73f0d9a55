package dev.tenon.peer.psi;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.KeySupplier;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.driver.ScannedKeys;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.peer.proto.Round;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The stages between a private join's scans and its matching, and what they leave for it.
 * docs/private.md gives the protocol.
 */
public final class Intersection {
  /** In their order. Each task finds its result if an earlier job has made it. */
  private enum Stage {
    KEYS,
    OPEN,
    BLIND,
    OFFER,
    POINTS,
    TAG,
    REPLY,
    TAGS,
    COMPARE,
    AGREE,
    REVEAL,
    RANKS,
    LEARN,
    ORDER,
    PROVE,
    FORGET,
    SIFT,
    DEAL,
    NUMBER;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private Intersection() {}

  public static void createFolder(Run run) throws IOException {
    if (!run.storage().exists(Overlap.file(run))) {
      PointExchange.batchesOf(run).blinded().create();
    }
  }

  public static Optional<Role.Stage> next(Run run, List<String> done) throws IOException {
    Stage first = run.storage().exists(Overlap.file(run)) ? Stage.FORGET : Stage.KEYS;
    Stage last = requireNonNull(run.manifest().plan().party()).pick(Stage.NUMBER, Stage.SIFT);
    for (Stage stage : EnumSet.range(first, last)) {
      if (!done.contains(stage.word())) {
        return Optional.of(new Role.Stage(stage.word(), tasks(run, stage)));
      }
    }
    return Optional.empty();
  }

  private static int tasks(Run run, Stage stage) throws IOException {
    return switch (stage) {
      case KEYS, SIFT, NUMBER -> run.manifest().partitions().size();
      case BLIND -> new DistinctKeys(run).chunks();
      case OFFER, TAG, REPLY, COMPARE, REVEAL, LEARN, ORDER ->
          PointExchange.batchesOf(run).buckets();
      case OPEN, POINTS, TAGS, AGREE, RANKS, PROVE, FORGET, DEAL -> 1;
    };
  }

  /** Returns how to wait, unless the task is done. */
  public static Optional<Pause> work(JoinAttempt attempt, int number) throws IOException {
    PointExchange exchange = new PointExchange(attempt);
    Agreement agreement = new Agreement(exchange);
    Optional<Pause> wait = Optional.empty();
    attempt.newStaging();
    switch (Stage.valueOf(attempt.context.stage().toUpperCase(Locale.ROOT))) {
      case KEYS -> new DistinctKeys(attempt.run).find(exchange, number);
      case OPEN -> wait = agreement.open();
      case BLIND -> new PointBuckets(exchange).blind(number);
      case OFFER -> new PointBuckets(exchange).offer(number);
      case POINTS -> wait = agreement.awaitPoints();
      case TAG -> new PointBuckets(exchange).tag(number);
      case REPLY -> new PointBuckets(exchange).reply(number);
      case TAGS -> wait = agreement.awaitTags();
      case COMPARE -> new PointBuckets(exchange).compare(number);
      case AGREE -> wait = agreement.agree();
      case REVEAL -> new PointBuckets(exchange).reveal(number);
      case RANKS -> wait = exchange.await(Round.RANKS, "the peer to rank the shared keys");
      case LEARN -> new SharedKeys(exchange).learn(number);
      case ORDER -> new SharedKeys(exchange).order(number);
      case PROVE -> wait = new Proof(exchange).prove();
      case FORGET -> wait = agreement.forget();
      case SIFT -> new Sieve(exchange, number).sift();
      case DEAL -> new Dealer(exchange).deal();
      case NUMBER -> new Dealer(exchange).number(number);
    }
    return wait;
  }

  /**
   * This party's rows in a partition, as the join is to see them. A leader's are what crosses, so
   * each has a rank as its key, and its own key as its tag.
   */
  public static KeySupplier keys(JoinAttempt attempt, int partition) throws IOException {
    Side side = requireNonNull(attempt.plan.party());
    Scans scans = new Scans(attempt.run);
    return new ScannedKeys(
        attempt,
        () ->
            Keys.of(
                attempt.run.storage(), attempt.run.scratch().resolve(Sieve.READY + partition), 0),
        () ->
            scans.rows(
                side,
                partition,
                attempt.access(side),
                side == Side.LEADER ? Dealer.rowsName(partition) : null));
  }

  public static Role.Findings findings(Run run, List<String> peerKeyAs) throws IOException {
    Side side = requireNonNull(run.manifest().plan().party());
    Overlap found = run.read(Overlap.file(run), Overlap.class);
    JoinReport.Counts unseen = JoinReport.Counts.NONE;
    if (side == Side.LEADER) {
      Sieve.Count count = Sieve.Count.of(run);
      unseen =
          new JoinReport.Counts(
              count.withheld(),
              0,
              count.withheld() - count.censored(),
              0,
              0,
              0,
              count.censored(),
              0);
    }
    long own = found.own().keys();
    return new Role.Findings(
        unseen,
        new JoinReport.Overlap(
            side.pick(own, found.peerKeys()), side.pick(found.peerKeys(), own), found.shared()),
        peerKeyAs,
        found.warnings());
  }
}
