package dev.tenon.tracker.service;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.time.Duration;
import java.util.function.Supplier;

/** Repeats a call while the tracker is unavailable, for up to a limit. */
public record Patience(Duration limit) {
  public static final Patience ENDLESS = new Patience(Duration.ofDays(36_500));

  private static final long PAUSE_MILLIS = 200;

  /** An interrupt ends the waiting with the latest error. */
  public <T> T call(Supplier<T> call) {
    long start = System.nanoTime();
    while (true) {
      try {
        return call.get();
      } catch (TenonException e) {
        if (e.code() != ErrorCode.UNAVAILABLE || System.nanoTime() - start > limit.toNanos()) {
          throw e;
        }
        try {
          Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException interrupted) {
          Thread.currentThread().interrupt();
          throw e;
        }
      }
    }
  }
}
