package dev.tenon.jobs.output;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.commons.io.function.IORunnable;

/**
 * Lets one run at a time use more than its slots' share of a process's memory. Tasks of that run
 * share what they load, so any number of them may go on together.
 */
public final class Turns {
  private static final long LOOK_MILLIS = 200;

  private String run = "";
  private int tasks;

  /** Waits for the run's turn, and does the work. {@code keepAlive} may throw to end the wait. */
  public void take(String name, Runnable keepAlive, IORunnable work) throws IOException {
    enter(name, keepAlive);
    try {
      work.run();
    } finally {
      leave();
    }
  }

  private synchronized void enter(String name, Runnable keepAlive) throws InterruptedIOException {
    try {
      while (tasks > 0 && !run.equals(name)) {
        wait(LOOK_MILLIS);
        keepAlive.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    run = name;
    tasks++;
  }

  private synchronized void leave() {
    tasks--;
    notifyAll();
  }
}
