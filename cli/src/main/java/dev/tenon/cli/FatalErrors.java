package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/**
 * Ends the process when a thread dies of an {@link Error}. Otherwise it would live on in part:
 * heartbeats, say, for tasks that nobody runs. Others take over from a process that is gone.
 */
final class FatalErrors implements Thread.UncaughtExceptionHandler {
  /** Made in advance, since there may be no memory left to make it. */
  private final byte[] outOfMemory =
      line(Failure.of(new OutOfMemoryError("heap, or another of the JVM's areas")).message());

  private final FileOutputStream err = new FileOutputStream(FileDescriptor.err);

  private static byte[] line(String message) {
    return ("tenon: " + message + " This process ends.\n").getBytes(UTF_8);
  }

  @Override
  public void uncaughtException(Thread thread, Throwable error) {
    if (!(error instanceof Error)) {
      LoggerFactory.getLogger(FatalErrors.class)
          .warn("The thread {} has ended: {}", thread.getName(), error.toString(), error);
      return;
    }
    try {
      err.write(
          error instanceof OutOfMemoryError
              ? outOfMemory
              : line(Terminal.safe(Failure.of(error).message())));
      if (!(error instanceof OutOfMemoryError)) {
        error.printStackTrace(System.err);
      }
    } catch (IOException e) {
      // The status still tells.
    } finally {
      // Shutdown hooks would wait for the thread that has died.
      Runtime.getRuntime().halt(ErrorCode.FAILED.exitStatus());
    }
  }
}
