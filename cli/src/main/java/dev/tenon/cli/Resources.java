package dev.tenon.cli;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a process, closed in reverse order when it is done or is told to stop. */
final class Resources implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Resources.class);

  private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

  <T extends AutoCloseable> T add(T part) {
    parts.push(part);
    return part;
  }

  /** From now on SIGTERM and Ctrl-C close the parts before the process ends. */
  void closeOnExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  @Override
  public synchronized void close() {
    for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn(
            "A part did not close cleanly; the rest are closed all the same: {}", e.toString());
      }
    }
  }
}
