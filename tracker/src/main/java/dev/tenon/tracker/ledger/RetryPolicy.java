package dev.tenon.tracker.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.TenonException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Repeats a call while the tracker is unavailable, for up to a limit. */
public record RetryPolicy(Duration limit) {
  public static final RetryPolicy ENDLESS = new RetryPolicy(Duration.ofDays(36_500));

  /** Longer than a master takes to restart, and shorter than a cell remembers a write. */
  public static final RetryPolicy USUAL = new RetryPolicy(Duration.ofMinutes(1));

  private static final long PAUSE_MILLIS = 200;

  /**
   * The same service, with every call retried. A job with no key gets one, so that it is submitted
   * once.
   */
  public <T> T around(Class<T> type, T service) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, given) -> {
              Object[] arguments =
                  Stream.of(requireNonNullElse(given, new Object[0]))
                      .map(
                          argument ->
                              argument instanceof JobRequest job && job.key() == null
                                  ? job.withKey(UUID.randomUUID().toString())
                                  : argument)
                      .toArray();
              return call(
                  () -> {
                    try {
                      return method.invoke(service, arguments);
                    } catch (ReflectiveOperationException e) {
                      throw e.getCause() instanceof RuntimeException thrown
                          ? thrown
                          : new IllegalStateException(e);
                    }
                  });
            }));
  }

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
