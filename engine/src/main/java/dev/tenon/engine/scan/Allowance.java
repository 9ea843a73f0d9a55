package dev.tenon.engine.scan;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.function.IORunnable;

/** The memory that some threads may fill together. */
public final class Allowance {
  private final long bytes;
  private final long share;
  private final IORunnable beyondShare;
  private final AtomicLong used = new AtomicLong();
  private volatile boolean ended;

  /** Ends the work that needs more. */
  public static final class Exceeded extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** Before more than the share is granted, the action runs. It may wait. */
  public Allowance(long bytes, long share, IORunnable beyondShare) {
    this.bytes = bytes;
    this.share = share;
    this.beyondShare = beyondShare;
  }

  public void take(long more) throws IOException {
    long all = used.addAndGet(more);
    if (all > bytes || ended) {
      throw new Exceeded();
    }
    if (all > share) {
      beyondShare.run();
    }
  }

  public void giveBack(long fewer) {
    used.addAndGet(-fewer);
  }

  /** Grants nothing more, which stops the threads whose work is no longer wanted. */
  void end() {
    ended = true;
  }
}
