package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.BatchFileWriter;
import java.io.IOException;
import java.util.List;

/**
 * How the keys of each step are spread over partitions. It changes no byte of the output.
 *
 * @param partitions of every step but the whole ones
 * @param whole the steps that are small enough to have just one
 */
public record Spreading(int partitions, List<Integer> whole) {
  /** Gives the rows that are to meet a step's. */
  interface RowsOfStep {
    Keyed of(int step) throws IOException;
  }

  public int partitions(int step) {
    return whole.contains(step) ? 1 : partitions;
  }

  /** Returns the labels whose keys the leader has by itself, so that its scan can send them. */
  public static List<Integer> scanned(BuildLayout layout) {
    return layout.wiring.stepsOf(0).stream()
        .filter(step -> layout.plan.steps().get(step).isLabel())
        .toList();
  }

  /** A file of keys for some steps has a part for each of their partitions. */
  public int parts(List<Integer> steps) {
    return steps.stream().mapToInt(this::partitions).sum();
  }

  public int part(List<Integer> steps, int step, int partition) {
    return parts(steps.subList(0, steps.indexOf(step))) + partition;
  }

  void send(List<Integer> steps, RowsOfStep rows, BatchFileWriter out) throws IOException {
    for (int step : steps) {
      Keyed keyed = rows.of(step).withoutNullKeys();
      out.add(part(steps, step, 0), KeyVectors.partitions(keyed.key, partitions(step), 0), keyed);
    }
  }
}
