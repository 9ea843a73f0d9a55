package dev.tenon.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.spi.JobType;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.awaitility.core.ThrowingRunnable;

/** A tracker and one worker in this JVM, for one type of job. */
public final class JobRunner implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long LOOK_MILLIS = 20;

  public final Services services;
  private final JobType type;
  private final Path root;
  private final int slots;
  private final long memory;
  private final Semaphore changed = new Semaphore(0);
  private Worker worker;

  public JobRunner(JobType type, Path root, int slots, long memory) {
    this(Services.inProcess(), type, root, slots, memory);
  }

  public JobRunner(Services services, JobType type, Path root, int slots, long memory) {
    this.services = services;
    this.type = type;
    this.root = root;
    this.slots = slots;
    this.memory = memory;
    services.listen(signal -> changed.release());
    worker = startWorker();
  }

  private Worker startWorker() {
    return Worker.start(
        services,
        new WorkerSettings(WorkerInfo.newSession("w"), slots, List.of(), List.of(root), memory),
        List.of(type));
  }

  /** Interrupts whatever the worker is doing. */
  public void replaceWorker() {
    worker.close();
    worker = startWorker();
  }

  public long submit(JobRequest request) {
    return services.tracker().submit(request).id();
  }

  /** It looks again at each signal of the tracker, since looking all the time takes a core. */
  public JobView until(long id, Predicate<JobView> condition) {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(PATIENCE)
        .until(
            () -> {
              changed.tryAcquire(LOOK_MILLIS, TimeUnit.MILLISECONDS);
              changed.drainPermits();
              return services.tracker().job(id);
            },
            job -> job.ended() || condition.test(job));
  }

  /** Until the job waits for a source. */
  public void awaitIdle(long id) {
    services.sweep();
    until(id, job -> job.waitingFor() != null && job.waitingFor().contains("source:"));
  }

  public static void eventually(ThrowingRunnable assertion) {
    await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE).untilAsserted(assertion);
  }

  public JobView end(long id) {
    return until(id, running -> false);
  }

  public JobView run(JobRequest request) {
    return end(submit(request));
  }

  /** Of a job that must succeed. */
  public static JoinReport report(JobView job) {
    assertThat(job.failure()).isNull();
    return job.result().as(JoinReport.class).withStages(List.of());
  }

  @Override
  public void close() {
    worker.close();
    services.close();
  }
}
