package dev.tenon.worker;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import java.util.stream.Stream;

/** The end of what an attempt has logged. */
final class LogTail {
  private static final int MAX_CHARS = 2000;
  private static final int FRAMES = 6;

  private final StringBuilder text = new StringBuilder();

  synchronized void add(String line) {
    text.append(line, Math.max(0, line.length() - MAX_CHARS), line.length()).append('\n');
    text.delete(0, Math.max(0, text.length() - MAX_CHARS));
  }

  /** An error that is not the user's to mend comes with the place where it was thrown. */
  synchronized String endingIn(Throwable error) {
    if (Failure.of(error).code() == ErrorCode.FAILED) {
      add(error.getClass().getName());
      Stream.of(error.getStackTrace()).limit(FRAMES).forEach(frame -> add("  at " + frame));
    }
    return text.toString();
  }
}
