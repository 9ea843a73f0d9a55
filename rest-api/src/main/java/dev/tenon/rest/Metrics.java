package dev.tenon.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ClusterView;
import dev.tenon.api.JobFilter;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tracker's figures for Prometheus. A master that is not ready still says so. */
final class Metrics {
  private final MetricSnapshots.Builder all = MetricSnapshots.builder();

  private Metrics() {}

  static byte[] of(Tracker tracker, Sources sources) throws IOException {
    Metrics metrics = new Metrics();
    ClusterView cluster = tracker.cluster();
    metrics.gauge(
        "ready",
        "Whether this master serves.",
        Map.of(Labels.EMPTY, cluster.notReady() == null ? 1 : 0));
    metrics.gauge(
        "masters", "Masters that this one sees.", Map.of(Labels.EMPTY, cluster.masters().size()));
    metrics.gauge(
        "masters_expected",
        "Masters that there should be.",
        Map.of(Labels.EMPTY, cluster.expectedMasters()));
    if (cluster.notReady() == null) {
      metrics.addJobs(tracker);
      metrics.addWorkers(tracker.workers());
      metrics.addSources(sources.list(null, Page.MAX_ITEMS).items());
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, metrics.all.build());
    return text.toByteArray();
  }

  private void addJobs(Tracker tracker) {
    gauge(
        "jobs",
        "Stored jobs.",
        tracker.jobCounts().entrySet().stream()
            .collect(
                Collectors.toMap(
                    count -> Labels.of("state", count.getKey().name().toLowerCase(Locale.ROOT)),
                    Map.Entry::getValue)));
    List<JobView> running =
        tracker
            .findJobs(new JobFilter(JobView.State.RUNNING, null, null), null, Page.MAX_ITEMS)
            .items();
    gauge(
        "jobs_waiting",
        "Running jobs with no task at work.",
        Map.of(Labels.EMPTY, running.stream().filter(job -> job.waitingFor() != null).count()));
    gauge(
        "job_work",
        "Changes whenever a running job gets on: its finished tasks, and the rows that it has gone"
            + " through.",
        running.stream()
            .collect(
                Collectors.toMap(
                    job ->
                        Labels.of(
                            "id",
                            Long.toString(job.id()),
                            "type",
                            job.type(),
                            "open_ended",
                            Boolean.toString(isOpenEnded(job))),
                    job ->
                        job.stages().stream()
                            .mapToLong(stage -> stage.done() + stage.rows())
                            .sum())));
    addJoins(running);
  }

  /** Such a job is idle whenever no file comes. */
  private static boolean isOpenEnded(JobView job) {
    JsonNode spec = job.spec().as(JsonNode.class);
    return job.type().equals(SourceSpec.WATCH)
        || spec.path("follow").asBoolean()
        || Stream.of("leader", "follower")
            .anyMatch(side -> spec.path(side).asText().startsWith(JoinInput.SOURCE));
  }

  private void addJoins(List<JobView> running) {
    Map<Labels, JoinProgress.Side> sides = new HashMap<>();
    Map<Labels, Long> pairs = new HashMap<>();
    for (JobView job : running) {
      JoinProgress progress = job.progress();
      if (progress != null) {
        Labels labels = Labels.of("id", Long.toString(job.id()));
        pairs.put(labels, progress.pairs());
        sides.compute(labels.add("side", "leader"), (key, none) -> progress.leader());
        sides.compute(labels.add("side", "follower"), (key, none) -> progress.follower());
      }
    }
    gauge("join_pairs", "Pairs that a running join has found.", pairs);
    gauge("join_read_rows", "Rows that it has read.", sides, JoinProgress.Side::read);
    gauge("join_matched_rows", "Rows that have matched.", sides, side -> side.decided().matched());
    gauge(
        "join_unmatched_rows",
        "Rows whose window has closed without a partner.",
        sides,
        side -> side.decided().unmatched());
    gauge(
        "join_late_rows",
        "Rows that came behind the watermark.",
        sides,
        side -> side.decided().late());
    gauge(
        "join_match_rate",
        "The share of matched rows since the join began.",
        sides,
        JoinProgress.Side::matchRate);
    gauge(
        "join_watermark_seconds",
        "The earliest partition's watermark, as an epoch time.",
        sides,
        side -> side.watermark() == null ? null : side.watermark() / 1e6);
  }

  private void addSources(List<SourceView> all) {
    Map<Labels, SourceView> sources =
        all.stream()
            .collect(
                Collectors.toMap(
                    source -> Labels.of("source", source.spec().name()), source -> source));
    gauge(
        "source_publications",
        "Files and watermarks that a source has been given.",
        sources,
        SourceView::publications);
    gauge(
        "source_open",
        "Whether a source may get more.",
        sources,
        source -> source.finished() ? 0 : 1);
  }

  /** A null gives no sample. */
  private <T> void gauge(
      String name, String help, Map<Labels, T> items, Function<T, @Nullable Number> figure) {
    Map<Labels, Number> values = new HashMap<>();
    items.forEach((labels, item) -> values.compute(labels, (key, none) -> figure.apply(item)));
    gauge(name, help, values);
  }

  private void addWorkers(List<WorkerView> workers) {
    gauge("workers", "Connected workers.", Map.of(Labels.EMPTY, workers.size()));
    gauge(
        "worker_enabled",
        "Whether a worker takes tasks.",
        each(workers, worker -> worker.mode() == WorkerView.Mode.ENABLED ? 1 : 0));
    gauge("worker_slots", "Tasks that a worker can run at once.", each(workers, WorkerView::slots));
    gauge("worker_tasks", "Tasks that a worker runs.", each(workers, WorkerView::running));
    gauge(
        "worker_heartbeat_age_seconds",
        "Since a worker was last heard.",
        each(workers, worker -> worker.heartbeatAgeMillis() / 1000.0));
    gauge(
        "worker_heap_bytes",
        "A worker's heap in use.",
        each(workers, worker -> worker.usage().heapUsed()));
    CounterSnapshot.Builder rows =
        CounterSnapshot.builder()
            .name("tenon_worker_rows")
            .help("Rows that a worker's tasks have gone through.");
    each(workers, worker -> worker.usage().rows())
        .forEach(
            (labels, value) ->
                rows.dataPoint(
                    CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value.doubleValue())
                        .build()));
    all.metricSnapshot(rows.build());
  }

  /** For a while after its restart a worker is listed twice. The one heard last counts. */
  private static Map<Labels, Number> each(
      List<WorkerView> workers, Function<WorkerView, Number> value) {
    return workers.stream()
        .sorted(Comparator.comparingLong(WorkerView::heartbeatAgeMillis))
        .collect(
            Collectors.toMap(
                worker -> Labels.of("worker", worker.name()), value, (first, second) -> first));
  }

  private void gauge(String name, String help, Map<Labels, ? extends Number> values) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name("tenon_" + name).help(help);
    values.forEach(
        (labels, value) ->
            gauge.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value.doubleValue())
                    .build()));
    all.metricSnapshot(gauge.build());
  }
}
