package dev.tenon.api;

import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;

/** An error as it is stored and sent. A message is cut at 2,000 characters. */
public record Failure(ErrorCode code, String message) {
  private static final int MAX_MESSAGE = 2000;

  public Failure {
    message =
        message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE - 3) + "..." : message;
  }

  public static Failure of(Throwable error) {
    if (error instanceof TenonException coded) {
      return new Failure(coded.code(), String.valueOf(coded.getMessage()));
    }
    Throwable cause =
        error instanceof UncheckedIOException ? requireNonNullElse(error.getCause(), error) : error;
    if (String.valueOf(cause.getMessage())
        .matches("(?s).*(No space left on device|Disk quota exceeded).*")) {
      return new Failure(
          ErrorCode.FAILED,
          "The disk is full ("
              + cause.getMessage()
              + "); free some space, and run the same command again. A join goes on where it"
              + " stopped.");
    }
    return new Failure(
        ErrorCode.FAILED, cause.getClass().getSimpleName() + ": " + cause.getMessage());
  }

  public TenonException toException() {
    return new TenonException(code, message);
  }
}
