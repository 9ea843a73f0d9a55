package dev.tenon.peer.mail;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What the peer is told of a job's failure. An error may quote this party's paths, keys and values,
 * so by default only its kind crosses.
 *
 * @param failure null for a job that was cancelled
 * @param reason in the words that the peer gets
 */
public record Ending(@Nullable Failure failure, Origin origin, String reason) {
  public static final String BY_PEER = "The peer has ended the join: ";

  /** Where the failure began. One that began at the peer must not end the peer's next job. */
  public enum Origin {
    HERE,
    PEER
  }

  /** The stored ending counts only if it is that of this failure, and not of one before a retry. */
  public static Ending of(@Nullable Failure failure, @Nullable Ending stored) {
    if (failure == null) {
      return new Ending(null, Origin.HERE, "its job was cancelled.");
    }
    if (stored != null && failure.equals(stored.failure)) {
      return stored;
    }
    // Version 1 stored no ending, and only its message tells where the failure began.
    if (stored == null && failure.message().startsWith(BY_PEER)) {
      return ofPeer(failure);
    }
    return new Ending(
        failure,
        Origin.HERE,
        failure.code() == ErrorCode.BAD_INPUT
            ? "its job failed on bad input, which its own log names."
            : "its job failed (" + failure.code() + "), as its own log explains.");
  }

  /** It speaks of what the peer has sent, so the peer may hear it. */
  public static Ending ofBreach(String how) {
    String message = "The peer has broken the protocol: " + how + ".";
    return new Ending(
        new Failure(ErrorCode.BAD_INPUT, message),
        Origin.HERE,
        "it says of this party: " + message);
  }

  public static Ending ofPeer(Failure failure) {
    return new Ending(failure, Origin.PEER, "its job failed along with this one.");
  }
}
