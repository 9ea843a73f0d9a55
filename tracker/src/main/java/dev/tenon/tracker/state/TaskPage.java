package dev.tenon.tracker.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.spi.Plan;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run of a step's tasks in one entry, so that one write claims or finishes many. */
public record TaskPage(int first, List<Task> tasks) {
  public static final int SIZE = 64;

  /** A planning step before its first claim. It needs no write to exist. */
  public static final TaskPage PLAN = of(0, List.of(new Plan.Task(Json.NULL, -1)));

  public TaskPage {
    requireNonNull(tasks, "A page has tasks");
  }

  /** What is known of a running task's worker. */
  public enum Holder {
    HOLDS,
    GONE,
    /**
     * Alive, but it does not have the task: the reply to its claim was lost, or it was told to
     * stop.
     */
    UNAWARE
  }

  /** What the review of a page needs to know of the world. */
  public interface Facts {
    Holder holder(Task.Running running, LeaseId lease);

    long count(String event);
  }

  public static TaskPage of(int first, List<Plan.Task> tasks) {
    return new TaskPage(first, tasks.stream().map(Task::of).toList());
  }

  /** Replies with the leases of this claim, so a repeated claim gets the same ones and no more. */
  public Change<TaskPage, List<Lease>> claim(Job job, Task.Running holder, int wanted) {
    List<Task> next = new ArrayList<>(tasks);
    int room = wanted - (int) tasks.stream().filter(task -> madeBy(task, holder)).count();
    List<Lease> leases = new ArrayList<>();
    List<String> stages = job.stages().stream().map(Job.Stage::name).toList();
    // Tasks with the fewest turns go first, so that those that keep waking do not starve the rest.
    for (int at :
        IntStream.range(0, tasks.size())
            .boxed()
            .sorted(Comparator.comparingInt(place -> tasks.get(place).token()))
            .toList()) {
      Task task = next.get(at);
      if (room > 0 && task.claimable(job.round(), holder.since())) {
        task = task.claim(holder);
        next.set(at, task);
        room--;
      }
      if (madeBy(task, holder) && leases.size() < wanted) {
        leases.add(
            new Lease(
                lease(job, at, task),
                job.request().type(),
                job.key(),
                job.plan(),
                job.request().spec(),
                stages,
                task.payload(),
                task.checkpoint()));
      }
    }
    leases.sort(Comparator.comparingInt(lease -> lease.id().task()));
    return new Change<>(with(next), leases);
  }

  private static boolean madeBy(Task task, Task.Running claim) {
    return task.status() instanceof Task.Running running
        && running.claim() == claim.claim()
        && running.session().equals(claim.session());
  }

  public boolean holds(LeaseId lease) {
    return tasks.get(lease.task() - first).heldWith(lease.token());
  }

  /** Applies each report whose token is current. A stale or repeated one changes nothing. */
  public TaskPage report(Job job, List<Report> reports, long now) {
    List<Task> next = new ArrayList<>(tasks);
    for (Report report : reports) {
      int at = report.lease().task() - first;
      if (next.get(at).heldWith(report.lease().token())) {
        next.set(at, apply(next.get(at), report, job, now));
      }
    }
    return with(next);
  }

  private static Task apply(Task task, Report report, Job job, long now) {
    if (report instanceof Report.Done done) {
      return task.finish(
          done.lease().plans() ? Json.of(new Job.Decision(null, 0, done.result())) : done.result(),
          done.rows(),
          now);
    }
    if (report instanceof Report.Planned planned) {
      return task.finish(
          Json.of(
              new Job.Decision(planned.stage().name(), planned.stage().tasks().size(), Json.NULL)),
          0,
          now);
    }
    if (report instanceof Report.Parked parked) {
      return task.park(parked.parked(), now);
    }
    return report instanceof Report.Failed failed
        ? task.fail(failed.failure(), failed.log(), job, now)
        : task.handBack(now);
  }

  /** Takes back leases that are lost or overdue, and wakes parked tasks. */
  public TaskPage review(Job job, Facts facts, long now) {
    return with(
        IntStream.range(0, tasks.size()).mapToObj(at -> review(at, job, facts, now)).toList());
  }

  private Task review(int at, Job job, Facts facts, long now) {
    Task task = tasks.get(at);
    if (task.status() instanceof Task.Parked parked) {
      boolean due =
          parked.until() <= now
              || parked.events().entrySet().stream()
                  .anyMatch(seen -> facts.count(seen.getKey()) != seen.getValue());
      return due ? task.wake() : task;
    }
    if (!(task.status() instanceof Task.Running running)) {
      return task;
    }
    long limit = job.request().timeLimitMillis();
    return switch (facts.holder(running, lease(job, at, task))) {
      case GONE -> task.lose(job.round(), now);
      case UNAWARE -> task.handBack(now);
      case HOLDS ->
          limit > 0 && now - running.since() > limit
              ? task.fail(
                  new Failure(
                      ErrorCode.TIME_LIMIT, "A task ran past its time limit of " + limit + " ms."),
                  null,
                  job,
                  now)
              : task;
    };
  }

  /** Pages are claimed from in order, so the pages after such a one are untouched too. */
  public boolean untouched() {
    return tasks.stream().allMatch(task -> task.token() == 0);
  }

  boolean isDone() {
    return tasks.stream().allMatch(task -> task.status() instanceof Task.Done);
  }

  @Nullable Failure failure(int round) {
    return statuses(Task.Failed.class)
        .filter(failed -> failed.round() >= round)
        .map(Task.Failed::failure)
        .findFirst()
        .orElse(null);
  }

  public List<Json> results() {
    return statuses(Task.Done.class).map(Task.Done::result).toList();
  }

  public long rows() {
    return statuses(Task.Done.class).mapToLong(Task.Done::rows).sum();
  }

  public <T extends Task.Status> Stream<T> statuses(Class<T> kind) {
    return tasks.stream().map(Task::status).filter(kind::isInstance).map(kind::cast);
  }

  private LeaseId lease(Job job, int at, Task task) {
    return new LeaseId(
        job.id(), job.submittedAt(), job.round(), job.step(), first + at, task.token());
  }

  private TaskPage with(List<Task> next) {
    return next.equals(tasks) ? this : new TaskPage(first, List.copyOf(next));
  }
}
