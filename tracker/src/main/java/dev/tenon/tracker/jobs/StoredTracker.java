package dev.tenon.tracker.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Allocation;
import dev.tenon.api.Block;
import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobFilter;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.dataset.BlockFilter;
import dev.tenon.api.spec.Specs;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.state.Job;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves users and operators. */
public final class StoredTracker implements Tracker {
  private final Ledger ledger;
  private final Jobs jobs;
  private final Workers workers;
  private final BlockIndex blocks;
  private final JobViews views;
  private final TaskViews tasks;

  public StoredTracker(Ledger ledger, Jobs jobs, Workers workers, BlockIndex blocks) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.workers = workers;
    this.blocks = blocks;
    views = new JobViews(jobs, workers);
    tasks = new TaskViews(jobs, workers);
  }

  @Override
  public JobView submit(JobRequest request) {
    return views.job(jobs.submit(request));
  }

  @Override
  public JobView job(long id) {
    return views.job(jobs.get(id));
  }

  @Override
  public Page<JobView> jobs(@Nullable String after, int limit) {
    return views.page(ledger.newest(Key.JOBS, after, limit));
  }

  @Override
  public Page<JobView> findJobs(JobFilter filter, @Nullable String after, int limit) {
    String text = filter.text();
    if (filter.equals(JobFilter.ALL)) {
      return jobs(after, limit);
    }
    long before = Page.number(after, Long.MAX_VALUE);
    Page<Long> ids =
        Page.of(
            jobs
                .lines(filter.state() != JobView.State.RUNNING)
                .headMap(before, false)
                .descendingMap()
                .entrySet()
                .stream()
                .filter(
                    job ->
                        (filter.state() == null || filter.state() == job.getValue().state())
                            && (filter.type() == null
                                || filter.type().equals(job.getValue().type())))
                .map(Map.Entry::getKey)
                .filter(
                    id ->
                        text == null
                            || jobs.find(id).filter(job -> mentions(job, text)).isPresent())
                .limit(Page.limit(limit) + 1L)
                .toList(),
            limit,
            id -> id);
    return views.page(ids);
  }

  private static boolean mentions(Job job, String text) {
    Job.End end = job.end();
    Stream<String> failure =
        end == null || end.failure() == null ? Stream.of() : Stream.of(end.failure().message());
    // A number would be found in any random key.
    Stream<String> key = text.matches("[0-9]+") ? Stream.of() : Stream.of(job.key());
    return text.equals(Long.toString(job.id()))
        || Stream.of(texts(job.request().spec().as(JsonNode.class)), failure, key)
            .flatMap(texts -> texts)
            .anyMatch(own -> own.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT)));
  }

  private static Stream<String> texts(JsonNode value) {
    return value.isTextual()
        ? Stream.of(value.asText())
        : value.valueStream().flatMap(StoredTracker::texts);
  }

  @Override
  public JobRequest request(long id) {
    JobRequest stored = jobs.get(id).request();
    return stored.withSpec(Specs.migrated(stored.type(), stored.spec()));
  }

  @Override
  public List<WorkerView.Lost> lostWorkers() {
    return workers.lost();
  }

  @Override
  public Map<JobView.State, Long> jobCounts() {
    Map<JobView.State, Long> counts = new EnumMap<>(JobView.State.class);
    Stream.of(JobView.State.values()).forEach(state -> counts.put(state, 0L));
    jobs.lines(true).values().forEach(line -> counts.merge(line.state(), 1L, Long::sum));
    return counts;
  }

  @Override
  public Page<TaskView> stageTasks(long id, int stage, @Nullable String after, int limit) {
    Job job = jobs.get(id);
    if (stage < 0 || stage >= job.stages().size()) {
      throw new TenonException(ErrorCode.NOT_FOUND, "Job " + id + " has no stage " + stage + ".");
    }
    return tasks.list(job, stage, after, limit);
  }

  @Override
  public List<TaskView.Attempt> planning(long job) {
    return tasks.planning(jobs.get(job));
  }

  @Override
  public List<Allocation> allocations() {
    return jobs.admissions().open().stream()
        .flatMap(ticket -> jobs.find(ticket.id()).stream())
        .flatMap(tasks::allocations)
        .toList();
  }

  @Override
  public JobView cancel(long id) {
    return views.job(jobs.cancel(id));
  }

  @Override
  public JobView fail(long id, Failure failure) {
    return views.job(jobs.fail(id, failure));
  }

  @Override
  public void holdUp(long id, @Nullable String waitingFor) {
    jobs.holdUp(id, waitingFor);
  }

  @Override
  public JobView retry(long id) {
    return views.job(jobs.retry(id));
  }

  @Override
  public Page<TaskView> tasks(long job, @Nullable String after, int limit) {
    Job found = jobs.get(job);
    return tasks.list(found, found.stages().size() - 1, after, limit);
  }

  @Override
  public Page<Block> blocks(long job, @Nullable String after, int limit) {
    return blocks.list(jobs.get(job).id(), BlockFilter.ALL, after, limit);
  }

  @Override
  public void raise(String event) {
    ledger.update(Key.event(Limits.name("event", event)), Long.class, () -> 0L, count -> count + 1);
    ledger.entries.signal(Signals.SWEEP);
  }

  @Override
  public List<WorkerView> workers() {
    return workers.views();
  }

  @Override
  public WorkerView setMode(String worker, WorkerView.Mode mode) {
    return workers.setMode(worker, mode);
  }

  @Override
  public ClusterView cluster() {
    return ledger.entries.cluster();
  }
}
