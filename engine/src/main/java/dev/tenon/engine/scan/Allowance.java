package dev.tenon.engine.scan;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that some threads may fill together. */
public final class Allowance {
  private final long bytes;
  private final AtomicLong used = new AtomicLong();
  private volatile boolean ended;

  /** Ends the work that needs more. */
  public static final class Exceeded extends IOException {
    private static final long serialVersionUID = 1;
  }

  public Allowance(long bytes) {
    this.bytes = bytes;
  }

  public void take(long more) throws Exceeded {
    if (used.addAndGet(more) > bytes || ended) {
      throw new Exceeded();
    }
  }

  public void giveBack(long fewer) {
    used.addAndGet(-fewer);
  }

  public long bytes() {
    return bytes;
  }

  /** Grants nothing more, which stops the threads whose work is no longer wanted. */
  void end() {
    ended = true;
  }
}
