package dev.tenon.rest;

import dev.tenon.api.ClusterView;
import dev.tenon.api.JobFilter;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The tracker's figures for Prometheus. A master that is not ready still says so. */
final class Metrics {
  private final MetricSnapshots.Builder all = MetricSnapshots.builder();

  private Metrics() {}

  static byte[] of(Tracker tracker) throws IOException {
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
    gauge(
        "jobs_waiting",
        "Running jobs with no task at work.",
        Map.of(
            Labels.EMPTY,
            tracker
                .findJobs(new JobFilter(JobView.State.RUNNING, null), null, Page.MAX_ITEMS)
                .items()
                .stream()
                .filter(job -> job.waitingFor() != null)
                .count()));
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
