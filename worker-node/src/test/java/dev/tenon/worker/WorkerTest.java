package dev.tenon.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TaskView;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.Services;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkerTest {
  private final Services services = Services.inProcess();
  private final Tracker tracker = services.tracker();
  private final Semaphore started = new Semaphore(0);
  private final Semaphore interrupted = new Semaphore(0);
  private final Semaphore release = new Semaphore(0);

  private interface Body {
    Outcome run(TaskContext context) throws Exception;
  }

  private Worker worker(String name, int slots, Body body) {
    JobType type =
        new JobType() {
          @Override
          public String name() {
            return "test";
          }

          @Override
          public Plan plan(PlanContext context) {
            return context.stages().isEmpty()
                ? new Plan.Stage(
                    "work",
                    IntStream.range(0, context.spec().as(Integer.class))
                        .mapToObj(Plan.Task::of)
                        .toList())
                : new Plan.Done(Json.of(context.results()));
          }

          @Override
          public Outcome run(TaskContext context) throws Exception {
            return body.run(context);
          }
        };
    return Worker.start(
        services,
        new WorkerSettings(WorkerInfo.newSession(name), slots, List.of(), List.of(), 1),
        List.of(type));
  }

  private Outcome block(TaskContext context) throws InterruptedException {
    started.release();
    try {
      release.acquire();
    } catch (InterruptedException e) {
      interrupted.release();
      throw e;
    }
    return Outcome.done(context.payload());
  }

  private JobView ended(long id) throws InterruptedException {
    Semaphore changed = new Semaphore(0);
    services.listen(signal -> changed.release());
    while (!tracker.job(id).ended()) {
      changed.acquire();
    }
    return tracker.job(id);
  }

  @AfterEach
  void stop() {
    services.close();
  }

  @Test
  void neverRunsMoreTasksThanItHasSlots() throws Exception {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Worker worker =
        worker(
            "w",
            3,
            context -> {
              most.accumulateAndGet(running.incrementAndGet(), Math::max);
              Outcome outcome = block(context);
              running.decrementAndGet();
              return outcome;
            });
    try (worker) {
      long id = tracker.submit(JobRequest.of("test", 500)).id();
      started.acquire(3);
      release.release(500);
      assertThat(ended(id).result()).isEqualTo(Json.of(IntStream.range(0, 500).toArray()));
      assertThat(most).hasValue(3);
    }
  }

  @Test
  void anErrorIsAFailureAndNeverDone() throws Exception {
    Worker worker =
        worker(
            "w",
            1,
            context -> {
              throw new StackOverflowError("deep");
            });
    try (worker) {
      assertThat(ended(tracker.submit(JobRequest.of("test", 1).withMaxAttempts(1)).id()).failure())
          .isEqualTo(new Failure(ErrorCode.FAILED, "StackOverflowError: deep"));
    }
  }

  @Test
  void aTaskThatLostItsLeaseIsStopped() throws Exception {
    Worker worker = worker("w", 1, this::block);
    try (worker) {
      long id = tracker.submit(JobRequest.of("test", 1)).id();
      started.acquire();
      tracker.cancel(id);
      interrupted.acquire();
      release.release();
      assertThat(ended(tracker.retry(id).id()).state()).isEqualTo(JobView.State.SUCCEEDED);
    }
  }

  @Test
  void closingHandsTasksBackAtNoCost() throws Exception {
    Worker worker = worker("w", 1, this::block);
    long id = tracker.submit(JobRequest.of("test", 1).withMaxAttempts(1)).id();
    started.acquire();
    worker.close();
    assertThat(tracker.tasks(id, null, 1).items())
        .extracting(
            TaskView::index,
            TaskView::partition,
            TaskView::state,
            TaskView::token,
            TaskView::failure)
        .containsExactly(Assertions.tuple(0, -1, TaskView.State.QUEUED, 1, null));
    assertThat(tracker.workers()).isEmpty();
  }

  @Test
  void aDrainedWorkerFinishesWhatItHasAndTakesNoMore() throws Exception {
    try (Worker worker = worker("w", 1, this::block)) {
      long id = tracker.submit(JobRequest.of("test", 2)).id();
      started.acquire();
      while (tracker.workers().isEmpty()) {
        Thread.onSpinWait();
      }
      tracker.setMode("w", WorkerView.Mode.DRAINING);
      release.release(2);
      worker.awaitDrained();
      assertThat(tracker.tasks(id, null, 2).items())
          .extracting(TaskView::state)
          .containsExactly(TaskView.State.DONE, TaskView.State.QUEUED);
    }
  }

  @Test
  void parkedTasksHoldNoSlot() throws Exception {
    Worker worker =
        worker(
            "w",
            1,
            context -> {
              long seen = context.count("go");
              started.release();
              return seen == 0
                  ? new Outcome.Parked(context.payload(), "the go", Map.of("go", seen), 0)
                  : Outcome.done(context.payload());
            });
    try (worker) {
      long id = tracker.submit(JobRequest.of("test", 16)).id();
      started.acquire(16);
      tracker.raise("go");
      assertThat(ended(id).state()).isEqualTo(JobView.State.SUCCEEDED);
    }
  }

  /** As a pull loop that meets an error, while nothing is wrong with the heartbeats. */
  @Test
  void aWorkerThatLosesAThreadStopsItsHeartbeatsAndTellsItsProcess() throws Exception {
    AtomicReference<Thread> beating = new AtomicReference<>();
    CompletableFuture<Boolean> beat = new CompletableFuture<>();
    Dispatch broken =
        (Dispatch)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Dispatch.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("exchange") && beat.join()) {
                    throw new OutOfMemoryError("in the pull loop");
                  }
                  beating.compareAndSet(null, Thread.currentThread());
                  beat.complete(true);
                  return method.invoke(services.dispatch(), arguments);
                });
    Link link =
        (Link)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Link.class},
                (proxy, method, arguments) ->
                    method.getName().equals("dispatch")
                        ? broken
                        : method.invoke(services, arguments));
    CompletableFuture<Throwable> told = new CompletableFuture<>();
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> told.complete(error));
    try (Worker unused = Worker.start(link, WorkerSettings.local(1 << 20), List.of())) {
      assertThat(told.get()).hasMessage("in the pull loop");
      beating.get().join();
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(null);
    }
  }
}
