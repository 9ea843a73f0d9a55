package dev.tenon.api.rounds;

import dev.tenon.api.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's rounds stand. Round n starts from the model of version n - 1.
 *
 * @param stale rounds in a row that have not improved enough on the best loss
 * @param history the latest versions that have been measured
 * @param holders the latest version that each worker has reported on
 */
public record RoundState(
    int round,
    Phase phase,
    int tasks,
    int batchSize,
    long batches,
    Model model,
    @Nullable Model best,
    @Nullable Double bestLoss,
    Map<String, Double> bestMetrics,
    int stale,
    List<Measured> history,
    Map<String, Integer> holders) {
  /**
   * Names in the job's own state: this record, the two controls, and the topic that tells of each
   * new {@link Model}'s version.
   */
  public static final String NAME = "rounds";

  public static final String BATCH_SIZE = "batch-size";
  public static final String FINISH = "finish";
  public static final String MODELS = "models";
  public static final int MAX_BATCH_SIZE = 1_000_000;

  public enum Phase {
    WARM_UP,
    MAIN,
    /** One more pass, to measure the last model. */
    CLOSING,
    DONE
  }

  /** A small model lies here, and a large one at the path. */
  public record Model(int version, Json inline, @Nullable String path) {}

  public record Measured(int version, double loss, Map<String, Double> metrics) {}

  /** The rounds that have made a model. */
  public int trained() {
    return model.version();
  }
}
