package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.tenon.api.train.TrainSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** As in {@link JoinOptions}, each field is the spec's. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class TrainOptions {
  @Option(
      names = "--label",
      required = true,
      paramLabel = "COLUMN",
      description = "What to predict: 0 or 1. It can be joined.")
  @Nullable String label;

  @Option(
      names = "--features",
      split = ",",
      paramLabel = "COLUMN",
      description = "Use just these (default: all that do not give the label away).")
  @Nullable List<String> features;

  @Option(names = "--exclude", split = ",", paramLabel = "COLUMN", description = "Leave these out.")
  @Nullable List<String> exclude;

  @Option(
      names = "--categorical",
      split = ",",
      paramLabel = "COLUMN",
      description = "Numbers that are categories.")
  @Nullable List<String> categorical;

  @Option(
      names = "--sparse",
      split = ",",
      paramLabel = "COLUMN",
      description = "Cells that list NAME or NAME:VALUE.")
  @Nullable List<String> sparse;

  @Option(names = "--weight", paramLabel = "COLUMN", description = "Each row's weight.")
  @Nullable String weight;

  @Option(names = "--offset", paramLabel = "COLUMN", description = "Added to each row's log-odds.")
  @Nullable String offset;

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "Default: the join's, or example_id.")
  @Nullable List<String> key;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "Default: the join's, or event_time.")
  @Nullable String time;

  @Option(
      names = "--l2",
      paramLabel = "N",
      description = "The penalty beside the summed loss (default: 1).")
  @Nullable Double l2;

  @Option(names = "--no-intercept", description = "Fit the global model without one.")
  boolean noIntercept;

  @Option(
      names = "--batch-size",
      paramLabel = "N",
      description = "Rows in a mini-batch (default: 128).")
  @Nullable Integer batchSize;

  @Option(
      names = "--learning-rate",
      paramLabel = "N",
      description = "Scales the steps (default: 1).")
  @Nullable Double learningRate;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      description = "Rounds of smaller steps at the start (default: 2).")
  @Nullable Integer warmUp;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "The most rounds after those (default: 100).")
  @Nullable Integer rounds;

  @Option(
      names = "--patience",
      paramLabel = "N",
      description = "Stop after this many rounds with no gain; 0 never does (default: 5).")
  @Nullable Integer patience;

  @Option(
      names = "--least-improvement",
      paramLabel = "N",
      description = "The fall in loss that is a gain (default: 0.00001).")
  @Nullable Double leastImprovement;

  @Option(
      names = "--holdout",
      paramLabel = "SHARE",
      description = "Set this share aside, and stop by its loss (default: 0).")
  double holdout;

  @Option(
      names = "--holdout-by",
      paramLabel = "RULE",
      description = "key (default), or time for the latest rows.")
  TrainSpec.@Nullable HoldoutBy holdoutBy;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Chooses the batches and the held-out keys (default: 0).")
  long seed;

  @Option(
      names = "--per-entity",
      paramLabel = "COLUMN",
      description = "Then fit a model for each value of this column.")
  @Nullable String perEntity;

  @Option(
      names = "--entity-features",
      split = ",",
      paramLabel = "COLUMN",
      description = "What those use beside an intercept (default: nothing).")
  @Nullable List<String> entityFeatures;

  @Option(names = "--entity-l2", paramLabel = "N", description = "Their penalty (default: 1).")
  @Nullable Double entityL2;

  @Option(names = "--overwrite", description = "Replace the model that --out holds.")
  boolean overwrite;
}
