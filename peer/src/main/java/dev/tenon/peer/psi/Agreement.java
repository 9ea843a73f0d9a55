package dev.tenon.peer.psi;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.peer.mail.Batches;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Go;
import dev.tenon.peer.proto.Opening;
import dev.tenon.peer.proto.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/**
 * The steps of the intersection at which a party waits for its peer, and decides whether to go on.
 * Each returns how to wait, unless it is done.
 */
record Agreement(PointExchange exchange) {
  Optional<Pause> open() throws IOException {
    JoinPlan plan = exchange.attempt.plan;
    long keys = new DistinctKeys(exchange.run).count().keys();
    if (keys > Batches.MAX_KEYS) {
      throw badInput(
          "A private join takes up to %,d distinct keys a side, and this one has %,d.",
          Batches.MAX_KEYS, keys);
    }
    Opening.Builder own = Opening.newBuilder().setKeys(keys);
    if (plan.party() == Side.FOLLOWER) {
      TimeSpan known = plan.observed().span();
      TimeSpan observed =
          known.to() == Long.MIN_VALUE
              ? TimeSpan.EMPTY
              : known.widened(-plan.rule().before(), -plan.rule().after());
      own.setSeed(plan.negatives().seed())
          .setObservedFrom(observed.from())
          .setObservedTo(observed.to());
    }
    exchange.send(Round.OPENING, 0, own.build().toByteArray());
    Optional<Pause> wait = exchange.await(Round.OPENING, "the peer to count its keys");
    if (wait.isEmpty()) {
      long offered = exchange.batches.opening(Way.IN).getKeys();
      Long most = plan.link().maxPeerKeys();
      if (offered < 0 || offered > Batches.MAX_KEYS) {
        throw exchange.breach("it states " + offered + " keys");
      }
      if (most != null && offered > most) {
        throw exchange.stop(
            String.format(
                Locale.ROOT,
                "The peer has %,d distinct keys, and --max-peer-keys is %,d; nothing has been"
                    + " compared.",
                offered,
                most),
            "it takes fewer keys than this party has, by its --max-peer-keys.");
      }
      new Secret(exchange.run, exchange.blinded).create();
    }
    return wait;
  }

  /**
   * The count is checked before any point is multiplied, so that the limit holds for what is sent.
   */
  Optional<Pause> awaitPoints() throws IOException {
    Optional<Pause> wait = exchange.await(Round.POINTS, "the peer to blind its keys");
    if (wait.isEmpty()) {
      exchange.checkCount(
          Round.POINTS, KeyPoints.POINT_BYTES, exchange.batches.opening(Way.IN).getKeys());
    }
    return wait;
  }

  Optional<Pause> awaitTags() throws IOException {
    Optional<Pause> wait = exchange.await(Round.TAGS, "the peer to blind this party's keys");
    if (wait.isEmpty()) {
      exchange.checkCount(
          Round.TAGS, PointBuckets.TAG_BYTES, exchange.batches.opening(Way.OUT).getKeys());
    }
    return wait;
  }

  /** To stop is to fail, which the peer hears of as of any failure. */
  Optional<Pause> agree() throws IOException {
    Overlap outcome = outcome();
    Long least = exchange.attempt.plan.link().minOverlap();
    if (least != null && outcome.shared() < least) {
      throw exchange.stop(
          String.format(
              Locale.ROOT,
              "The parties share %,d key(s), and --min-overlap is %,d; neither has learnt which."
                  + " %s",
              outcome.shared(),
              least,
              outcome.hint()),
          String.format(
              Locale.ROOT,
              "the parties share %,d key(s), too few for its --min-overlap; neither has learnt"
                  + " which.",
              outcome.shared()));
    }
    exchange.send(Round.GO, 0, Go.newBuilder().setShared(outcome.shared()).build().toByteArray());
    Optional<Pause> wait = exchange.await(Round.GO, "the peer to accept the count of shared keys");
    if (wait.isEmpty()) {
      checkShared(Go.parseFrom(exchange.batches.read(Way.IN, Round.GO, 0)).getShared(), outcome);
    }
    return wait;
  }

  private void checkShared(long stated, Overlap outcome) {
    if (stated != outcome.shared()) {
      throw exchange.breach(
          String.format(
              Locale.ROOT,
              "it names %,d shared keys, where the tags give %,d",
              stated,
              outcome.shared()));
    }
  }

  private Overlap outcome() throws IOException {
    return new Overlap(
        new DistinctKeys(exchange.run).count(),
        exchange.batches.opening(Way.IN).getKeys(),
        new PointBuckets(exchange).matched(),
        Multiplier.isSlow());
  }

  Optional<Pause> forget() throws IOException {
    Path file = Overlap.file(exchange.run);
    if (!exchange.run.storage().exists(file)) {
      exchange.run.publish(outcome(), file);
    }
    exchange.send(Round.STORED, 0, new byte[0]);
    Optional<Pause> wait = exchange.await(Round.STORED, "the peer to store the shared keys");
    if (wait.isEmpty()) {
      exchange.blinded.delete();
    }
    return wait;
  }
}
