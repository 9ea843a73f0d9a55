package dev.tenon.worker;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Blobs;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.State;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.SharedState;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** One lease at work: what its job type sees, and how it is stopped. */
final class Attempt implements PlanContext, TaskContext {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

  private static final long LOGGED_MILLIS = 100;

  private final Lease lease;
  private final Link link;
  private final Dispatch dispatch;
  private final SharedState state;
  private final WorkerSettings settings;
  private final AtomicLong allRows;
  private final LogTail tail = new LogTail();
  private volatile double fraction;
  private volatile long rows;
  private volatile boolean stopped;

  /** Guarded by this, so that an interrupt cannot reach the thread's next task. */
  private @Nullable Thread thread;

  Attempt(Lease lease, Link link, SharedState state, WorkerSettings settings, AtomicLong allRows) {
    this.allRows = allRows;
    this.state = state;
    this.lease = lease;
    this.link = link;
    this.dispatch = link.dispatch();
    this.settings = settings;
  }

  /** What is logged meanwhile carries the job, the task and the attempt. */
  Report run(JobType type) {
    LeaseId id = lease.id();
    MDC.setContextMap(
        Map.of(
            "job",
            Long.toString(id.job()),
            "stage",
            id.plans() ? "plan" : stage(),
            "task",
            Integer.toString(id.task()),
            "attempt",
            Integer.toString(id.token())));
    long start = System.nanoTime();
    try {
      Report report = work(type);
      long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      // There can be thousands of short ones in a second.
      LOG.atLevel(millis < LOGGED_MILLIS ? Level.DEBUG : Level.INFO)
          .log(
              "Task {} of job {} has ended as {} after {} ms.",
              id.task(),
              id.job(),
              report.getClass().getSimpleName(),
              millis);
      return report;
    } finally {
      MDC.clear();
    }
  }

  private Report work(JobType type) {
    LeaseId id = lease.id();
    try {
      bind(Thread.currentThread());
      checkStopped();
      if (id.plans()) {
        Plan plan = requireNonNull(type.plan(this), "the planner returned null");
        return plan instanceof Plan.Stage stage
            ? new Report.Planned(id, stage)
            : new Report.Done(id, ((Plan.Done) plan).result(), 0);
      }
      Outcome outcome = requireNonNull(type.run(this), "the task returned null");
      return outcome instanceof Outcome.Parked parked
          ? new Report.Parked(id, parked)
          : new Report.Done(id, ((Outcome.Done) outcome).result(), rows);
    } catch (Exception | Error e) {
      if (stopped) {
        return new Report.HandedBack(id);
      }
      Failure failure = Failure.of(e);
      LOG.info(
          "A task of job {} failed; the master decides on another attempt: {}",
          id.job(),
          Json.of(failure.message()));
      LOG.debug("Its stack:", e);
      return new Report.Failed(id, tail.endingIn(e), failure);
    } finally {
      bind(null);
    }
  }

  private synchronized void bind(@Nullable Thread running) {
    thread = running;
  }

  synchronized void stop() {
    if (thread != null && !stopped) {
      stopped = true;
      thread.interrupt();
    }
    stopped = true;
  }

  Heartbeat.Held held() {
    return new Heartbeat.Held(lease.id(), fraction, rows);
  }

  private void checkStopped() {
    if (stopped) {
      throw new TenonException(ErrorCode.LEASE_LOST, "The attempt was stopped.");
    }
  }

  /** Waits out a master's absence, for as long as the attempt lives. */
  private <T> T untilAnswered(Supplier<T> call) {
    checkStopped();
    return RetryPolicy.ENDLESS.call(call);
  }

  @Override
  public long job() {
    return lease.id().job();
  }

  @Override
  public String jobKey() {
    return lease.jobKey();
  }

  @Override
  public int restarts() {
    return lease.plan();
  }

  @Override
  public Json spec() {
    return lease.spec();
  }

  @Override
  public List<Path> roots() {
    return settings.roots();
  }

  @Override
  public long memory() {
    return settings.memory() / settings.slots();
  }

  @Override
  public String worker() {
    return WorkerInfo.nameOf(settings.session());
  }

  @Override
  public Blobs blobs(String folder) {
    return new StoredBlobs(new Storage(roots()), Path.of(folder), this::confirmLease);
  }

  @Override
  public int slots() {
    return settings.slots();
  }

  @Override
  public void progress(double fraction, long rows) {
    checkStopped();
    if (fraction == 0 && rows == 0) {
      return;
    }
    this.fraction = fraction > 0 ? Math.min(fraction, 1) : 0;
    allRows.addAndGet(Math.max(0, rows - this.rows));
    this.rows = rows;
  }

  @Override
  public void log(String line) {
    tail.add(line);
  }

  @Override
  public void declare(Dataset dataset) {
    untilAnswered(
        () -> {
          dispatch.declare(lease.id(), dataset);
          return true;
        });
  }

  @Override
  public void claimOutput(List<String> paths, boolean anew) {
    untilAnswered(
        () -> {
          dispatch.claimOutput(lease.id(), paths, anew);
          return true;
        });
  }

  @Override
  public void dropBlocks() {
    untilAnswered(
        () -> {
          dispatch.dropBlocks(lease.id());
          return true;
        });
  }

  @Override
  public long submittedAt() {
    return lease.id().submittedAt();
  }

  @Override
  public void confirmLease() {
    untilAnswered(
        () -> {
          dispatch.confirm(lease.id());
          return true;
        });
  }

  @Override
  public State state() {
    return state.fencedBy(lease.id());
  }

  @Override
  public Sources sources() {
    return RetryPolicy.ENDLESS.around(Sources.class, link.sources(lease.id()));
  }

  @Override
  public long now() {
    return untilAnswered(dispatch::now);
  }

  @Override
  public List<String> stages() {
    return lease.stages();
  }

  @Override
  public List<Json> results() {
    Page<Json> page = untilAnswered(() -> dispatch.results(lease.id(), null));
    List<Json> results = new ArrayList<>(page.items());
    while (page.next() != null) {
      String next = page.next();
      page = untilAnswered(() -> dispatch.results(lease.id(), next));
      results.addAll(page.items());
    }
    return results;
  }

  @Override
  public String stage() {
    return lease.stages().get(lease.stages().size() - 1);
  }

  @Override
  public Json payload() {
    return lease.payload();
  }

  @Override
  public Json checkpoint() {
    return lease.checkpoint();
  }

  @Override
  public void commit(List<Block> blocks) {
    untilAnswered(
        () -> {
          dispatch.commit(lease.id(), blocks);
          return true;
        });
  }

  @Override
  public void show(int partition, JoinProgress progress) {
    untilAnswered(
        () -> {
          dispatch.show(lease.id(), partition, progress);
          return true;
        });
  }

  @Override
  public long count(String event) {
    return untilAnswered(() -> dispatch.count(event));
  }
}
