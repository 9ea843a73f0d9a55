package dev.tenon.rest;

import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobFilter;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the tracker once a second, and turns what has changed into events and throughput. */
final class ChangeWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeWatcher.class);

  final Events events = new Events();
  final Events redactedEvents = new Events();
  final Throughput throughput = new Throughput();
  private final Tracker tracker;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Map<Long, JobNews> running = new HashMap<>();
  private Map<String, WorkerNews> workers = Map.of();
  private @Nullable ClusterView cluster;
  private long newest = -1;

  /** Without the spec and the result, which can be large. */
  record JobNews(
      long id,
      String type,
      JobView.State state,
      JobView.Phase phase,
      @Nullable String waitingFor,
      JobView.@Nullable Stage stage) {}

  /** The mode is null for a worker that has gone. */
  record WorkerNews(String name, WorkerView.@Nullable Mode mode, int running) {}

  ChangeWatcher(Tracker tracker) {
    this.tracker = tracker;
    look();
    Future<?> unused = thread.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
  }

  private void look() {
    try {
      ClusterView now = tracker.cluster();
      if (!now.equals(cluster)) {
        tellAll("cluster", now);
        cluster = now;
      }
      lookAtWorkers();
      lookAtJobs();
    } catch (RuntimeException e) {
      LOG.debug("The tracker did not answer; the next look catches up.", e);
    }
  }

  private void tellAll(String kind, Object news) {
    events.add(kind, news);
    redactedEvents.add(kind, news);
  }

  private void lookAtWorkers() {
    List<WorkerView> views = tracker.workers();
    throughput.add(System.currentTimeMillis(), views);
    Map<String, WorkerNews> now = new TreeMap<>();
    views.forEach(
        worker ->
            now.put(worker.name(), new WorkerNews(worker.name(), worker.mode(), worker.running())));
    now.values().stream()
        .filter(news -> !news.equals(workers.get(news.name())))
        .forEach(news -> tellAll("worker", news));
    workers.keySet().stream()
        .filter(name -> !now.containsKey(name))
        .forEach(name -> tellAll("worker", new WorkerNews(name, null, 0)));
    workers = now;
  }

  /** Those that run, those that did at the last look, and those that have come and gone since. */
  private void lookAtJobs() {
    long latest =
        tracker.jobs(null, 1).items().stream()
            .mapToLong(JobView::id)
            .findFirst()
            .orElse(Math.max(0, newest));
    Map<Long, JobView> open = new HashMap<>();
    tracker
        .findJobs(new JobFilter(JobView.State.RUNNING, null, null), null, Page.MAX_ITEMS)
        .items()
        .forEach(job -> open.put(job.id(), job));
    Set<Long> ids = new TreeSet<>(running.keySet());
    ids.addAll(open.keySet());
    LongStream.rangeClosed(newest < 0 ? latest + 1 : newest + 1, latest).forEach(ids::add);
    for (long id : ids) {
      try {
        note(open.containsKey(id) ? open.get(id) : tracker.job(id));
      } catch (TenonException e) {
        if (e.code() != ErrorCode.NOT_FOUND) {
          throw e;
        }
        running.remove(id);
      }
    }
    newest = latest;
  }

  private void note(JobView job) {
    JobNews news =
        new JobNews(
            job.id(),
            job.type(),
            job.state(),
            job.phase(),
            job.waitingFor(),
            job.stages().isEmpty() ? null : job.stages().get(job.stages().size() - 1));
    if (!news.equals(job.ended() ? running.remove(job.id()) : running.put(job.id(), news))) {
      events.add("job", news);
      redactedEvents.add(
          "job",
          new JobNews(
              news.id(),
              news.type(),
              news.state(),
              news.phase(),
              Redaction.waitingFor(news.waitingFor()),
              news.stage()));
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    events.close();
    redactedEvents.close();
  }
}
