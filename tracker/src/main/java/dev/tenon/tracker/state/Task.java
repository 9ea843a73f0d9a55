package dev.tenon.tracker.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TaskView;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.tracker.lease.WorkerInfo;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One task and its attempts. Times are the store's. */
public record Task(
    Json payload,
    int partition,
    int token,
    Status status,
    Json checkpoint,
    @Nullable Setbacks setbacks,
    List<TaskView.Attempt> ended) {
  /** How many ended attempts are remembered. */
  private static final int HISTORY = 6;

  public Task {
    ended = ended == null ? List.of() : ended;
  }

  /**
   * A machine that dies says little about the task, so this is higher than the limit on failures.
   */
  public static final int MAX_LOSSES = 10;

  static final long FIRST_BACKOFF_MILLIS = 500;
  static final long MAX_BACKOFF_MILLIS = 60_000;

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
  @JsonSubTypes({
    @JsonSubTypes.Type(Queued.class),
    @JsonSubTypes.Type(Running.class),
    @JsonSubTypes.Type(Parked.class),
    @JsonSubTypes.Type(Done.class),
    @JsonSubTypes.Type(Failed.class)
  })
  public sealed interface Status {}

  public record Queued(long notBefore) implements Status {}

  public record Running(String session, long claim, long since) implements Status {}

  public record Parked(String waitingFor, Map<String, Long> events, long until, long since)
      implements Status {}

  public record Done(String worker, Json result, long rows) implements Status {}

  public record Failed(int round, Failure failure) implements Status {}

  /** What has gone wrong in one round of the job. */
  public record Setbacks(int round, int failures, int losses, Failure last) {}

  static Task of(Plan.Task planned) {
    return new Task(
        planned.payload(), planned.partition(), 0, new Queued(0), Json.NULL, null, List.of());
  }

  public boolean claimable(int round, long now) {
    return (status instanceof Queued queued && queued.notBefore() <= now)
        || (status instanceof Failed failed && failed.round() < round);
  }

  public boolean heldWith(int leaseToken) {
    return status instanceof Running && token == leaseToken;
  }

  Task claim(Running holder) {
    return new Task(payload, partition, token + 1, holder, checkpoint, setbacks, ended);
  }

  Task wake() {
    return in(new Queued(0), ended);
  }

  Task handBack(long now) {
    return in(new Queued(0), end(TaskView.Ending.HANDED_BACK, now, null, null));
  }

  Task finish(Json result, long rows, long now) {
    return in(
        new Done(WorkerInfo.nameOf(((Running) status).session()), result, rows),
        end(TaskView.Ending.DONE, now, null, null));
  }

  /**
   * The history with the running attempt in it. Only the latest log is kept, since a page holds
   * many tasks.
   */
  private List<TaskView.Attempt> end(
      TaskView.Ending ending, long now, @Nullable Failure failure, @Nullable String log) {
    Running running = (Running) status;
    return Stream.concat(
            ended.stream()
                .skip(Math.max(0, ended.size() + 1 - HISTORY))
                .map(
                    old ->
                        log == null
                            ? old
                            : new TaskView.Attempt(
                                old.token(),
                                old.worker(),
                                old.startedAt(),
                                old.endedAt(),
                                old.ending(),
                                old.failure(),
                                null)),
            Stream.of(
                new TaskView.Attempt(
                    token,
                    WorkerInfo.nameOf(running.session()),
                    running.since(),
                    now,
                    ending,
                    failure,
                    log)))
        .toList();
  }

  /** Parking shows progress, so a task that lives for months does not run out of attempts. */
  Task park(Outcome.Parked parked, long now) {
    long until =
        parked.timeoutMillis() > 0
            ? now + Math.min(parked.timeoutMillis(), Long.MAX_VALUE - now)
            : Long.MAX_VALUE;
    return new Task(
        payload,
        partition,
        token,
        new Parked(parked.waitingFor(), parked.events(), until, now),
        parked.checkpoint(),
        null,
        end(TaskView.Ending.PARKED, now, null, null));
  }

  Task fail(Failure failure, @Nullable String log, Job job, long now) {
    Setbacks next = add(job.round(), 1, 0, failure);
    boolean again = failure.code().retryable() && next.failures() < job.request().maxAttempts();
    long backoff =
        Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(next.failures() - 1, 20));
    return new Task(
        payload,
        partition,
        token,
        again ? new Queued(now + backoff) : new Failed(job.round(), failure),
        checkpoint,
        next,
        end(TaskView.Ending.FAILED, now, failure, log));
  }

  Task lose(int round, long now) {
    String worker = WorkerInfo.nameOf(((Running) status).session());
    Setbacks next =
        add(
            round,
            0,
            1,
            new Failure(ErrorCode.LEASE_LOST, "The worker " + worker + " died or fell silent."));
    Status after =
        next.losses() < MAX_LOSSES
            ? new Queued(0)
            : new Failed(
                round,
                new Failure(
                    ErrorCode.LEASE_LOST,
                    "A task lost its worker "
                        + MAX_LOSSES
                        + " times, last "
                        + worker
                        + "; see whether it runs out of memory."));
    return new Task(
        payload,
        partition,
        token,
        after,
        checkpoint,
        next,
        end(TaskView.Ending.LOST, now, next.last(), null));
  }

  private Setbacks add(int round, int failures, int losses, Failure failure) {
    return setbacks == null || setbacks.round() < round
        ? new Setbacks(round, failures, losses, failure)
        : new Setbacks(
            setbacks.round(), setbacks.failures() + failures, setbacks.losses() + losses, failure);
  }

  private Task in(Status next, List<TaskView.Attempt> history) {
    return new Task(payload, partition, token, next, checkpoint, setbacks, history);
  }
}
