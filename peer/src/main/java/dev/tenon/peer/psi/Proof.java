package dev.tenon.peer.psi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.Digest;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Round;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Optional;

/**
 * Has each party prove that it holds every shared key under the same rank, before any row crosses.
 * A peer that echoes points can have keys called shared that it does not know, and a row's
 * partition or time would then let it test guesses of them.
 *
 * <p>This is a password-authenticated key exchange in the manner of CPace, and the password is the
 * digest of the shared keys. So a peer can try one guess of the whole list, and no more.
 */
record Proof(PointExchange exchange) {
  /** Returns how to wait, unless the peer's proof has come and holds. */
  Optional<Pause> prove() throws IOException {
    Side side = requireNonNull(exchange.attempt.plan.party());
    Multiplier secret = new Secret(exchange.run, exchange.blinded).multiplierForProof();
    byte[] generator =
        KeyPoints.ofProof(exchange.attempt.plan.output().name())
            .of(new SharedKeys(exchange).digest());
    byte[] own = requireNonNull(secret.times(generator));
    exchange.send(Round.CHALLENGE, 0, own);
    Optional<Pause> wait = exchange.await(Round.CHALLENGE, "the peer to order the shared keys");
    if (wait.isPresent()) {
      return wait;
    }
    byte[] peers = exchange.batches.read(Way.IN, Round.CHALLENGE, 0);
    byte[] common = peers.length == KeyPoints.POINT_BYTES ? secret.times(peers) : null;
    if (common == null) {
      throw exchange.breach("its challenge is no point of high order");
    }
    exchange.send(Round.PROOF, 0, proof(side, common, own, peers));
    wait = exchange.await(Round.PROOF, "the peer to prove that it has the shared keys");
    if (wait.isEmpty()
        && !MessageDigest.isEqual(
            exchange.batches.read(Way.IN, Round.PROOF, 0),
            proof(side.pick(Side.FOLLOWER, Side.LEADER), common, peers, own))) {
      throw exchange.breach("it cannot prove that it has the keys that it calls shared");
    }
    return wait;
  }

  /** The sender's role is hashed too, so that a proof which is echoed does not hold. */
  private static byte[] proof(Side sender, byte[] common, byte[] senders, byte[] receivers) {
    MessageDigest sha256 = Digest.sha256();
    sha256.update(("tenon private join proof 2 of the " + sender.word()).getBytes(UTF_8));
    sha256.update(common);
    sha256.update(senders);
    return sha256.digest(receivers);
  }
}
