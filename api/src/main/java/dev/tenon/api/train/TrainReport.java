package dev.tenon.api.train;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.JobView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a training found: the job's result, and the content of {@code report.json}. The figures are
 * the best model's, on the training rows.
 *
 * @param run the job's key
 * @param features each with its type
 * @param leftOut each other column, with the reason
 */
public record TrainReport(
    int version,
    String run,
    JobView.State state,
    double auc,
    double loss,
    int rounds,
    int bestRound,
    long rows,
    @Nullable Quality holdout,
    @Nullable Entities entities,
    Map<String, String> features,
    Map<String, String> leftOut,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {
  public TrainReport {
    warnings = warnings == null ? List.of() : List.copyOf(warnings);
  }

  /** The AUC is null for rows of one class. */
  public record Quality(long rows, double loss, @Nullable Double auc) {}

  /**
   * With the per-entity models on top.
   *
   * @param kept those with no new rows
   */
  public record Entities(long fitted, long kept, Quality training, @Nullable Quality holdout) {}
}
