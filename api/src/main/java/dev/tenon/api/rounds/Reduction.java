package dev.tenon.api.rounds;

import dev.tenon.api.Json;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import java.io.IOException;
import java.util.Map;

/**
 * What a job does in each round. Both methods may run more than once, so each should be a function
 * of its arguments.
 */
public interface Reduction {
  /** One task's answer to a model. */
  @SuppressWarnings("ArrayRecordComponent") // Large, and never compared.
  record Update(byte[] bytes, long rows, long batches) {}

  /**
   * The outcome of a round.
   *
   * @param next the model of the next round
   * @param loss of the model that this round was given, by which the best is chosen
   * @param metrics of that model, to be shown
   */
  record Fold(Json next, double loss, Map<String, Double> metrics) {}

  /** In the phase {@code CLOSING} only the loss is wanted. Tasks count from 0. */
  Update compute(TaskContext context, RoundState round, Json model, int task) throws IOException;

  /** The updates come one at a time, in the tasks' order. */
  Fold fold(PlanContext context, RoundState round, Json model, Iterable<Update> updates)
      throws IOException;
}
