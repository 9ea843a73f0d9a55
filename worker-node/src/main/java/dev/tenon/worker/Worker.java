package dev.tenon.worker;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.WorkerView;
import dev.tenon.api.spi.JobType;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.SharedState;
import dev.tenon.tracker.shared.Watches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pulls tasks. One thread exchanges finished tasks for new ones, woken by a task's end or by the
 * tracker's signal. Another sends heartbeats, and stops the tasks that have lost their lease.
 */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long HEARTBEAT_MILLIS = 500;
  private static final long GATHER_NANOS = 2_000_000;

  /** How long stopped tasks get to end, and their reports to arrive. */
  private static final Duration HAND_BACK = Duration.ofSeconds(5);

  /**
   * How long a refusal must last to end the worker. One that was killed keeps its name until its
   * lease ends, and masters learn of a new token one after another.
   */
  private static final Duration REFUSED_FOR = Duration.ofSeconds(12);

  private final Link link;
  private final Dispatch dispatch;
  private final Watches watches;
  private final SharedState state;
  private final WorkerSettings settings;
  private final WorkerInfo info;
  private final Map<String, JobType> types = new TreeMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(this::essentialThread);
  private final Runnable stopListening;
  private final AtomicLong rows = new AtomicLong();
  private final CountDownLatch dismissed = new CountDownLatch(1);

  // Guarded by this. An attempt is held until its report has been taken.
  private final Map<LeaseId, Attempt> held = new HashMap<>();
  private final List<Report> reports = new ArrayList<>();
  private long lastClaim;
  private boolean workLikely = true;
  private boolean draining;
  private boolean closing;
  private boolean admitted;

  // Only the heartbeats' thread uses these.
  private long unrefusedAt = System.nanoTime();
  private boolean everAdmitted;

  private volatile @Nullable TenonException refusal;

  private Worker(Link link, WorkerSettings settings, List<JobType> jobTypes, @Nullable String url) {
    this.link = link;
    this.dispatch = link.dispatch();
    this.settings = settings;
    watches = new Watches(link);
    state = new SharedState(link.cells(), watches);
    for (JobType type : jobTypes) {
      if (types.put(Limits.name("job type", type.name()), type) != null) {
        throw badInput("Two job types are named %s; remove one from the class path.", type.name());
      }
    }
    info =
        new WorkerInfo(
            url,
            settings.session(),
            settings.slots(),
            settings.labels(),
            List.copyOf(types.keySet()));
    // While a cluster forms, a member may not answer in time.
    stopListening =
        RetryPolicy.ENDLESS.call(
            () ->
                link.listen(
                    signal -> {
                      if (signal.equals(Dispatch.WORK)) {
                        wake();
                      }
                    }));
  }

  public static Worker start(Link link, WorkerSettings settings, List<JobType> types) {
    return start(link, settings, types, null);
  }

  /** The URL is where it serves blocks, if it does. */
  public static Worker start(
      Link link, WorkerSettings settings, List<JobType> types, @Nullable String url) {
    Worker worker = new Worker(link, settings, types, url);
    worker.threads.execute(worker::beatUntilClosed);
    worker.threads.execute(worker::exchangeUntilClosed);
    return worker;
  }

  /** The job types on the class path. */
  public static List<JobType> installedTypes() {
    return ServiceLoader.load(JobType.class).stream().map(ServiceLoader.Provider::get).toList();
  }

  /**
   * If one dies, the heartbeats end too, so that the tasks go to other workers. The process hears
   * of an {@link Error}.
   */
  private Thread essentialThread(Runnable work) {
    Thread thread = new Thread(work, "tenon-worker");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, cause) -> {
          try {
            threads.shutdownNow();
          } finally {
            Thread.currentThread()
                .getThreadGroup()
                .uncaughtException(
                    dead,
                    cause instanceof Error
                        ? cause
                        : new Error("A worker's thread has died of " + cause + ".", cause));
          }
        });
    return thread;
  }

  private synchronized void wake() {
    workLikely = true;
    notifyAll();
  }

  private void exchangeUntilClosed() {
    try {
      while (true) {
        Exchange exchange = nextExchange();
        List<Lease> leases = List.of();
        try {
          leases = RetryPolicy.ENDLESS.call(() -> dispatch.exchange(exchange));
        } catch (RuntimeException e) {
          if (threads.isShutdown()) {
            return;
          }
          LOG.warn(
              "The master refused this worker's reports, so their tasks will run again: {}",
              e.getMessage());
        }
        accept(exchange, leases);
      }
    } catch (InterruptedException | RejectedExecutionException e) {
      LOG.debug("Closed.", e);
    }
  }

  private synchronized Exchange nextExchange() throws InterruptedException {
    while (reports.isEmpty() && !(workLikely && freeSlots() > 0)) {
      wait();
    }
    // Short tasks end close together, and one write can finish them all.
    long start = System.nanoTime();
    for (long left = GATHER_NANOS;
        left > 0 && !reports.isEmpty() && reports.size() < held.size();
        left = GATHER_NANOS - (System.nanoTime() - start)) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    Exchange exchange = new Exchange(info, List.copyOf(reports), lastClaim + 1, freeSlots());
    reports.clear();
    workLikely = false;
    return exchange;
  }

  private int freeSlots() {
    return draining || !admitted ? 0 : settings.slots() - held.size() + reports.size();
  }

  private synchronized void accept(Exchange exchange, List<Lease> leases) {
    exchange.reports().forEach(report -> held.remove(report.lease()));
    lastClaim = exchange.claim();
    for (Lease lease : leases) {
      Attempt attempt = new Attempt(lease, link, state, settings, rows);
      held.put(lease.id(), attempt);
      if (closing) {
        // This claim was under way, and nobody would be left to stop what it starts.
        attempt.stop();
      }
      threads.execute(() -> finished(attempt.run(requireNonNull(types.get(lease.type())))));
    }
    notifyAll();
  }

  private synchronized void finished(Report report) {
    reports.add(report);
    if (reports.size() == 1 || reports.size() == held.size()) {
      notifyAll();
    }
  }

  private void beatUntilClosed() {
    String said = "";
    try {
      while (!threads.isShutdown()) {
        String news = beat();
        if (!news.equals(said) && !threads.isShutdown()) {
          LOG.info("Worker {} {}", info.name(), news);
        }
        said = news;
        Thread.sleep(HEARTBEAT_MILLIS);
      }
    } catch (InterruptedException e) {
      LOG.debug("Closed.", e);
    }
  }

  /** Returns the worker's state as the end of a sentence. */
  private String beat() {
    try {
      Heartbeat.Reply reply = dispatch.heartbeat(heartbeat());
      stop(reply.revoked());
      setAdmitted(true);
      everAdmitted = true;
      unrefusedAt = System.nanoTime();
      if (reply.mode() == WorkerView.Mode.DRAINING) {
        dismissed.countDown();
      }
      return "is connected and "
          + reply.mode().name().toLowerCase(Locale.ROOT)
          + ", with "
          + info.slots()
          + " slot(s).";
    } catch (RuntimeException e) {
      ErrorCode code = Failure.of(e).code();
      boolean token = code == ErrorCode.UNAUTHORIZED || code == ErrorCode.FORBIDDEN;
      if (token || code == ErrorCode.CONFLICT) {
        setAdmitted(false);
      } else {
        unrefusedAt = System.nanoTime();
      }
      if ((token && !everAdmitted) || System.nanoTime() - unrefusedAt > REFUSED_FOR.toNanos()) {
        refusal = Failure.of(e).toException();
        dismissed.countDown();
        return "is refused.";
      }
      return "is not ready, and keeps trying: " + e.getMessage();
    }
  }

  private synchronized void setAdmitted(boolean now) {
    if (now != admitted) {
      admitted = now;
      wake();
    }
  }

  private synchronized Heartbeat heartbeat() {
    Runtime heap = Runtime.getRuntime();
    return new Heartbeat(
        new WorkerView.Usage(
            heap.totalMemory() - heap.freeMemory(),
            heap.maxMemory(),
            settings.memory(),
            rows.get()),
        info,
        draining,
        lastClaim,
        held.values().stream().map(Attempt::held).toList(),
        link.leaseMillis());
  }

  private synchronized List<LeaseId> heldLeases() {
    return List.copyOf(held.keySet());
  }

  private synchronized void stop(Collection<LeaseId> leases) {
    leases.stream().map(held::get).filter(Objects::nonNull).forEach(Attempt::stop);
  }

  /**
   * Blocks until an operator drains this worker and its tasks have ended. Throws if the masters
   * refuse it.
   */
  public void awaitDrained() throws InterruptedException {
    dismissed.await();
    TenonException refused = refusal;
    if (refused != null) {
      stop(heldLeases());
      throw refused;
    }
    drain(RetryPolicy.ENDLESS.limit());
  }

  /** Takes no more tasks, and waits up to a limit for those in hand. Heartbeats go on. */
  public synchronized void drain(Duration limit) throws InterruptedException {
    draining = true;
    long start = System.nanoTime();
    for (long left = limit.toNanos();
        !held.isEmpty() && left > 0;
        left = limit.toNanos() - (System.nanoTime() - start)) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  /** Hands back the tasks that still run, and leaves. */
  @Override
  public void close() {
    try {
      synchronized (this) {
        closing = true;
        stop(held.keySet());
        drain(HAND_BACK);
      }
      threads.shutdownNow();
      dispatch.leave(info.session());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TenonException e) {
      LOG.debug("No master heard this worker leave; its leases will run out.", e);
    } finally {
      threads.shutdownNow();
      stopListening.run();
      watches.close();
    }
  }
}
