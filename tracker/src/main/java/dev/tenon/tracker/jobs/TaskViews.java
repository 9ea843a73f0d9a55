package dev.tenon.tracker.jobs;

import dev.tenon.api.Allocation;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tasks and their attempts as users see them, with live progress. */
record TaskViews(Jobs jobs, Workers workers) {
  /** The stage is -1 for a job that has none yet. */
  Page<TaskView> list(Job job, int stage, @Nullable String after, int limit) {
    long from = Page.number(after, -1) + 1;
    long to =
        Math.min(stage < 0 ? 0 : job.stages().get(stage).tasks(), from + Page.limit(limit) + 1);
    Map<LeaseId, Heartbeat.Held> live = new HashMap<>();
    if (job.end() == null) {
      workers
          .living()
          .keySet()
          .forEach(beat -> beat.held().forEach(held -> live.put(held.lease(), held)));
    }
    Map<Integer, TaskPage> pages = new HashMap<>();
    List<TaskView> views = new ArrayList<>();
    for (int index = (int) Math.min(from, to); index < to; index++) {
      TaskPage page =
          pages.computeIfAbsent(
              index / TaskPage.SIZE, number -> jobs.stagePage(job, stage, number));
      Task task = page.tasks().get(index - page.first());
      views.add(
          view(
              job,
              index,
              task,
              live.get(
                  new LeaseId(
                      job.id(),
                      job.submittedAt(),
                      job.round(),
                      stage * 2 + 1,
                      index,
                      task.token()))));
    }
    return Page.of(views, limit, TaskView::index);
  }

  List<TaskView.Attempt> planning(Job job) {
    return attempts(job, jobs.latestPlanner(job));
  }

  Stream<Allocation> allocations(Job job) {
    return job.planning() || job.end() != null
        ? Stream.of()
        : jobs.touchedPages(job).stream()
            .flatMap(page -> page.tasks().stream())
            .flatMap(
                task ->
                    task.partition() >= 0 && task.status() instanceof Task.Running running
                        ? Stream.of(
                            new Allocation(
                                job.id(),
                                job.lastStage().name(),
                                task.partition(),
                                WorkerInfo.nameOf(running.session()),
                                task.token(),
                                running.since()))
                        : Stream.of());
  }

  private static List<TaskView.Attempt> attempts(Job job, Task task) {
    if (!(task.status() instanceof Task.Running running)) {
      return task.ended();
    }
    return Stream.concat(
            task.ended().stream(),
            Stream.of(
                new TaskView.Attempt(
                    task.token(),
                    WorkerInfo.nameOf(running.session()),
                    running.since(),
                    job.end() == null ? 0 : job.end().at(),
                    job.end() == null ? TaskView.Ending.RUNNING : TaskView.Ending.HANDED_BACK,
                    null,
                    null)))
        .toList();
  }

  private static TaskView view(Job job, int index, Task task, Heartbeat.@Nullable Held held) {
    TaskView.State state = TaskView.State.QUEUED;
    String worker = null;
    String waitingFor = null;
    long rows = held == null ? 0 : held.rows();
    if (task.status() instanceof Task.Done done) {
      state = TaskView.State.DONE;
      worker = done.worker();
      rows = done.rows();
    } else if (task.status() instanceof Task.Failed failed
        && (failed.round() >= job.round() || job.end() != null)) {
      state = TaskView.State.FAILED;
    } else if (task.status() instanceof Task.Running running && job.end() == null) {
      state = TaskView.State.RUNNING;
      worker = WorkerInfo.nameOf(running.session());
    } else if (task.status() instanceof Task.Parked parked) {
      state = TaskView.State.PARKED;
      waitingFor = parked.waitingFor();
    }
    return new TaskView(
        index,
        task.partition(),
        state,
        worker,
        task.token(),
        waitingFor,
        task.setbacks() == null ? null : task.setbacks().last(),
        state == TaskView.State.DONE ? 1 : held == null ? 0 : held.fraction(),
        rows,
        attempts(job, task));
  }
}
