package dev.tenon.tracker.shared;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.state.Subscription;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.ledger.Signals;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs listeners' looks on one thread: when their signal comes, and each second in case it was
 * lost.
 */
public final class Watches implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Watches.class);

  private final Signals signals;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread daemon = new Thread(work, "tenon-listeners");
            daemon.setDaemon(true);
            return daemon;
          });

  public Watches(Signals signals) {
    this.signals = signals;
  }

  public Subscription watch(String signal, Runnable look) {
    AtomicBoolean queued = new AtomicBoolean();
    AtomicBoolean closed = new AtomicBoolean();
    Runnable guarded =
        () -> {
          queued.set(false);
          try {
            if (!closed.get()) {
              look.run();
            }
          } catch (RuntimeException e) {
            boolean passing =
                e instanceof TenonException coded && coded.code() == ErrorCode.UNAVAILABLE;
            if (!passing) {
              LOG.warn("A listener of {} failed, and will hear of the next change.", signal, e);
            }
          } catch (Error e) {
            // The executor would keep it to itself, and never look again.
            Thread.currentThread()
                .getUncaughtExceptionHandler()
                .uncaughtException(Thread.currentThread(), e);
          }
        };
    Runnable stopListening =
        RetryPolicy.USUAL.call(
            () ->
                signals.listen(
                    heard -> {
                      if (heard.equals(signal) && !thread.isShutdown() && !queued.getAndSet(true)) {
                        thread.execute(guarded);
                      }
                    }));
    Future<?> timer = thread.scheduleWithFixedDelay(guarded, 0, 1, TimeUnit.SECONDS);
    return () -> {
      closed.set(true);
      timer.cancel(false);
      stopListening.run();
    };
  }

  /** Hears of a job when it has changed, and at once when it ends. */
  public Subscription watch(Tracker tracker, long job, Consumer<JobView> listener) {
    AtomicReference<JobView> last = new AtomicReference<>();
    return watch(
        Signals.endOf(job),
        () -> {
          JobView now = tracker.job(job);
          if (!now.equals(last.getAndSet(now))) {
            listener.accept(now);
          }
        });
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
