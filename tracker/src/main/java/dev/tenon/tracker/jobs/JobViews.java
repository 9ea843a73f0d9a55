package dev.tenon.tracker.jobs;

import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.WorkerView;
import dev.tenon.api.spec.Specs;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.JobOutput;
import dev.tenon.tracker.state.Modes;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import dev.tenon.tracker.state.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Jobs and tasks as users see them, with live progress and the reason for any wait. */
public final class JobViews {
  private final Jobs jobs;
  private final Workers workers;

  public JobViews(Jobs jobs, Workers workers) {
    this.jobs = jobs;
    this.workers = workers;
  }

  public JobView job(Job job) {
    return job(job, jobs::output);
  }

  /** Those of the jobs that still exist. */
  Page<JobView> page(Page<Long> ids) {
    LongFunction<JobOutput> outputs = jobs.outputs(ids.items());
    return new Page<>(
        ids.items().stream()
            .flatMap(id -> jobs.find(id).stream())
            .map(job -> job(job, outputs))
            .toList(),
        ids.next());
  }

  private JobView job(Job job, LongFunction<JobOutput> outputs) {
    List<JobView.Stage> stages = new ArrayList<>();
    for (Job.Stage stage : job.stages()) {
      stages.add(new JobView.Stage(stage.name(), stage.tasks(), stage.done(), 0, 1, stage.rows()));
    }
    Job.End end = job.end();
    List<TaskPage> pages = end == null || !job.planning() ? jobs.touchedPages(job) : List.of();
    Set<Heartbeat> workers = end == null ? this.workers.living().keySet() : Set.of();
    if (!job.planning()) {
      stages.set(stages.size() - 1, current(job, pages, workers));
    }
    Wait wait = end == null ? waitOf(job, pages, workers) : Wait.NONE;
    return new JobView(
        job.id(),
        job.request().type(),
        Specs.migrated(job.request().type(), job.request().spec()),
        end == null ? JobView.State.RUNNING : end.state(),
        phase(job),
        wait.waitingFor(),
        wait.since(),
        stages,
        end == null ? Json.NULL : end.result(),
        end == null ? null : end.failure(),
        job.submittedAt(),
        end == null ? 0 : end.at(),
        end == null ? null : outputs.apply(job.id()).replacedBy(),
        end != null && end.state() == JobView.State.SUCCEEDED ? null : jobs.progresses().sum(job));
  }

  private static JobView.Phase phase(Job job) {
    if (job.end() != null) {
      return job.end().state() == JobView.State.SUCCEEDED
          ? JobView.Phase.FINISHED
          : JobView.Phase.FAILED;
    }
    if (job.stages().isEmpty() || job.lastStage().name().equals("init")) {
      return JobView.Phase.INIT;
    }
    return job.planning() || job.lastStage().name().equals("ready")
        ? JobView.Phase.READY
        : JobView.Phase.PROCESSING;
  }

  private static JobView.Stage current(Job job, List<TaskPage> pages, Set<Heartbeat> workers) {
    Job.Stage stage = job.lastStage();
    int done = stage.done() + (int) statuses(pages, Task.Done.class).count();
    List<Heartbeat.Held> live =
        workers.stream()
            .flatMap(beat -> beat.held().stream())
            .filter(held -> held.lease().job() == job.id() && job.runs(held.lease()))
            .filter(
                held ->
                    pages.stream()
                        .anyMatch(
                            page ->
                                page.first() / TaskPage.SIZE == held.lease().task() / TaskPage.SIZE
                                    && page.holds(held.lease())))
            .toList();
    return new JobView.Stage(
        stage.name(),
        stage.tasks(),
        done,
        job.end() == null ? (int) statuses(pages, Task.Running.class).count() : 0,
        (done + live.stream().mapToDouble(Heartbeat.Held::fraction).sum()) / stage.tasks(),
        stage.rows()
            + pages.stream().mapToLong(TaskPage::rows).sum()
            + live.stream().mapToLong(Heartbeat.Held::rows).sum());
  }

  private Wait waitOf(Job job, List<TaskPage> pages, Set<Heartbeat> workers) {
    if (statuses(pages, Task.Running.class).findAny().isPresent()) {
      return Wait.NONE;
    }
    Task next =
        pages.stream()
            .flatMap(page -> page.tasks().stream())
            .filter(
                task ->
                    task.status() instanceof Task.Queued || task.status() instanceof Task.Failed)
            .findFirst()
            .orElse(null);
    if (next != null) {
      return new Wait(whyQueued(job, next, workers), 0);
    }
    Wait obstacle = jobs.obstacle(job.id());
    return obstacle.waitingFor() != null
        ? obstacle
        : statuses(pages, Task.Parked.class)
            .map(parked -> new Wait(parked.waitingFor(), parked.since()))
            .findFirst()
            .orElse(Wait.NONE);
  }

  private String whyQueued(Job job, Task next, Set<Heartbeat> workers) {
    List<WorkerInfo> able =
        workers.stream()
            .map(Heartbeat::worker)
            .filter(worker -> worker.jobTypes().contains(job.request().type()))
            .toList();
    if (workers.isEmpty()) {
      return "a worker: none is connected";
    }
    if (able.isEmpty()) {
      return "a worker that has the job type " + job.request().type();
    }
    if (able.stream().noneMatch(worker -> worker.canRun(job.request()))) {
      return "a worker with the label " + String.join(" and ", job.request().labels());
    }
    Modes modes = this.workers.modes();
    if (able.stream()
        .noneMatch(
            worker ->
                worker.canRun(job.request())
                    && modes.of(worker.session()) == WorkerView.Mode.ENABLED)) {
      return "a worker that is enabled";
    }
    return next.status() instanceof Task.Queued queued
            && queued.notBefore() > 0
            && next.setbacks() != null
        ? "the next attempt, after: " + next.setbacks().last().message()
        : "a free slot";
  }

  private static <T extends Task.Status> Stream<T> statuses(List<TaskPage> pages, Class<T> kind) {
    return pages.stream().flatMap(page -> page.statuses(kind));
  }
}
