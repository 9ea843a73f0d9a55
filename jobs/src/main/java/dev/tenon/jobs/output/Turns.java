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
    try (Turn turn = new Turn(name, keepAlive)) {
      turn.take();
      work.run();
    }
  }

  /** One task's share in its run's turn, which any of its threads may come to need. */
  public final class Turn implements AutoCloseable {
    private final String name;
    private final Runnable keepAlive;
    private boolean held;
    private boolean closed;

    public Turn(String name, Runnable keepAlive) {
      this.name = name;
      this.keepAlive = keepAlive;
    }

    /** Returns whether the task has it now. */
    public boolean tryTake() {
      synchronized (Turns.this) {
        if (!held && !closed && (tasks == 0 || run.equals(name))) {
          run = name;
          tasks++;
          held = true;
        }
        return held;
      }
    }

    /** Waits until the task has it, and throws once the task has ended. */
    public void take() throws InterruptedIOException {
      synchronized (Turns.this) {
        try {
          while (!tryTake()) {
            if (closed) {
              throw new InterruptedIOException();
            }
            Turns.this.wait(LOOK_MILLIS);
            keepAlive.run();
          }
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }
    }

    @Override
    public void close() {
      synchronized (Turns.this) {
        tasks -= held ? 1 : 0;
        held = false;
        closed = true;
        Turns.this.notifyAll();
      }
    }
  }
}
