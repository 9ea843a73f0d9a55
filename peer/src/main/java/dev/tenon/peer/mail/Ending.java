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
    return new Ending(
        failure,
        Origin.HERE,
        failure.code() == ErrorCode.BAD_INPUT
            ? "its job failed on bad input, which its own log names."
            : "its job failed (" + failure.code() + "), as its own log explains.");
  }
}
