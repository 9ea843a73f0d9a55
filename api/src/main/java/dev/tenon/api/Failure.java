package dev.tenon.api;

import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import org.jspecify.annotations.Nullable;

/** An error as it is stored and sent. A message is cut at 6,000 characters. */
public record Failure(ErrorCode code, String message) {
  private static final int MAX_MESSAGE = 6000;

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
    String misplaced = misplaced(cause);
    return misplaced != null
        ? new Failure(ErrorCode.BAD_INPUT, misplaced)
        : new Failure(ErrorCode.FAILED, sentence(cause));
  }

  /** The JDK gives most errors of a file system no type, so the system's own words tell them. */
  public static boolean isDiskFull(Throwable cause) {
    String said = String.valueOf(cause.getMessage());
    return said.contains("No space left on device") || said.contains("Disk quota exceeded");
  }

  private static String sentence(Throwable cause) {
    String said = String.valueOf(cause.getMessage());
    if (cause instanceof OutOfMemoryError) {
      return "Tenon ran out of memory ("
          + said
          + "); raise the heap with JAVA_OPTS=-Xmx, as in -Xmx4g, or lower --memory or --slots.";
    }
    if (isDiskFull(cause)) {
      return "The disk is full ("
          + said
          + "); free some space, and run the same command again. A join goes on where it stopped.";
    }
    return cause.getClass().getSimpleName() + ": " + said;
  }

  /** What is wrong with a path that no further attempt could use, or null. */
  private static @Nullable String misplaced(Throwable cause) {
    if (cause instanceof AccessDeniedException denied) {
      return "This user may not use "
          + denied.getFile()
          + "; change the permissions of it or its folder, or choose another place.";
    }
    if (cause instanceof FileSystemException refused
        && "Read-only file system".equals(refused.getReason())) {
      return refused.getFile() + " lies on a read-only file system; choose another place.";
    }
    if (cause instanceof InvalidPathException name && name.getReason().contains("unmappable")) {
      return "The name "
          + name.getInput()
          + " cannot be used here; run Tenon in a UTF-8 locale, as with LC_ALL=C.UTF-8.";
    }
    return null;
  }

  public TenonException toException() {
    return new TenonException(code, message);
  }
}
