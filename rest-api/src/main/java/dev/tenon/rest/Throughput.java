package dev.tenon.rest;

import dev.tenon.api.WorkerView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The cluster's rows per second, from the workers' own counts. */
final class Throughput {
  private static final int SAMPLES = 900;

  /** The time is this master's, in epoch milliseconds. */
  record Sample(long at, long rowsPerSecond) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private Map<String, Long> counts = Map.of();

  synchronized void add(long at, List<WorkerView> workers) {
    Map<String, Long> now =
        workers.stream()
            .collect(
                Collectors.toMap(WorkerView::name, worker -> worker.usage().rows(), Long::sum));
    long rows =
        now.entrySet().stream()
            .mapToLong(
                count ->
                    Math.max(
                        0,
                        count.getValue() - counts.getOrDefault(count.getKey(), count.getValue())))
            .sum();
    samples.add(
        new Sample(
            at, samples.isEmpty() ? 0 : rows * 1000 / Math.max(1, at - samples.getLast().at())));
    if (samples.size() > SAMPLES) {
      samples.remove();
    }
    counts = now;
  }

  synchronized List<Sample> samples() {
    return List.copyOf(samples);
  }
}
