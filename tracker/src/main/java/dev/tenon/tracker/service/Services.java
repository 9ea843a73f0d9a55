package dev.tenon.tracker.service;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Tokens;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.feeds.StoredFeeds;
import dev.tenon.tracker.jobs.BlockIndex;
import dev.tenon.tracker.jobs.Dispatcher;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.jobs.StoredDatasets;
import dev.tenon.tracker.jobs.StoredTracker;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.ledger.MemoryEntries;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.shared.StoredCells;
import dev.tenon.tracker.sources.StoredSources;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tracker over one adapter of its port. */
public final class Services implements Link {
  public static final Duration DEFAULT_KEEP = Duration.ofDays(30);

  private static final Logger LOG = LoggerFactory.getLogger(Services.class);
  private static final long SWEEP_MILLIS = 500;

  private final Entries entries;
  private final Jobs jobs;
  private final Workers workers;
  private final StoredTracker tracker;
  private final Dispatcher dispatcher;
  private final Sweeper sweeper;
  private final Cells cells;
  private final Sources sources;
  private final Feeds feeds;
  private final StoredDatasets datasets;
  private final Thread thread = new Thread(this::sweepUntilClosed, "tenon-sweeper");

  /**
   * Jobs are kept this long after they end. Nothing sweeps until {@link #start} or {@link #sweep}.
   */
  public Services(Entries entries, Duration keep) {
    this.entries = entries;
    Ledger ledger = new Ledger(entries);
    jobs = new Jobs(ledger);
    workers = new Workers(ledger);
    BlockIndex blocks = new BlockIndex(ledger);
    tracker = new StoredTracker(ledger, jobs, workers, blocks);
    datasets = new StoredDatasets(ledger, jobs, blocks);
    dispatcher = new Dispatcher(entries, jobs, workers);
    feeds = new StoredFeeds(ledger, jobs, workers, datasets, blocks);
    cells = new StoredCells(ledger, jobs);
    sources = new StoredSources(ledger, jobs, workers);
    sweeper = new Sweeper(ledger, jobs, workers, dispatcher, keep);
  }

  public static Services inProcess() {
    return new Services(new MemoryEntries(System::currentTimeMillis), DEFAULT_KEEP).start();
  }

  public Services start() {
    thread.setDaemon(true);
    thread.start();
    return this;
  }

  /** One round of the periodic work, for callers that step the tracker themselves. */
  public void sweep() {
    sweeper.sweep();
  }

  /** Says how {@link Dispatch#roleOf} is answered, which it is not until then. */
  public void useRoles(Function<String, Tokens.@Nullable Role> roles) {
    dispatcher.useRoles(roles);
  }

  /** Writes a {@link Backup}, and closes the stream if that is whole. */
  public void backUp(OutputStream out) throws IOException {
    Backup.write(entries, out);
  }

  /** For a worker that the cluster has seen go, whether or not it has taken its leave. */
  public void dropped(String session) {
    Workers.Seen last = workers.seen().get(session);
    dispatcher.leave(session);
    workers.noteLost(session, last);
  }

  private void sweepUntilClosed() {
    Semaphore urgent = new Semaphore(0);
    Runnable stopListening =
        listen(
            signal -> {
              if (signal.equals(Signals.SWEEP)) {
                urgent.release();
              }
            });
    String lastError = "";
    try {
      while (true) {
        if (urgent.tryAcquire(SWEEP_MILLIS, TimeUnit.MILLISECONDS)) {
          urgent.drainPermits();
        }
        try {
          sweep();
          lastError = "";
        } catch (RuntimeException e) {
          String error = Failure.of(e).message();
          if (!error.equals(lastError) && Failure.of(e).code() != ErrorCode.UNAVAILABLE) {
            LOG.warn("A review of the leases failed, and will be tried again: {}", error, e);
          }
          lastError = error;
        }
      }
    } catch (InterruptedException e) {
      stopListening.run();
    }
  }

  @Override
  public Tracker tracker() {
    return tracker;
  }

  @Override
  public Dispatch dispatch() {
    return dispatcher;
  }

  @Override
  public Cells cells() {
    return cells;
  }

  @Override
  public Datasets datasets() {
    return datasets;
  }

  @Override
  public Feeds feeds() {
    return feeds;
  }

  @Override
  public Sources sources() {
    return sources;
  }

  @Override
  public Sources sources(LeaseId lease) {
    return new StoredSources(jobs.fencedBy(lease), jobs, workers);
  }

  @Override
  public Runnable listen(Consumer<String> listener) {
    return entries.listen(listener);
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
