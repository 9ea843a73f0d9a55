package dev.tenon.api.train;

import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.rounds.RoundState;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to train. Each field is the option of {@code tenon train} with that name.
 *
 * @param features empty for all columns that may be used
 * @param key with {@code time}, empty for the join's, or the default ones
 * @param reading null for the usual way
 */
public record TrainSpec(
    String input,
    String out,
    String label,
    List<String> features,
    List<String> exclude,
    List<String> categorical,
    List<String> sparse,
    @Nullable String weight,
    @Nullable String offset,
    List<String> key,
    @Nullable String time,
    double l2,
    boolean noIntercept,
    int batchSize,
    double learningRate,
    int warmUp,
    int rounds,
    int patience,
    double leastImprovement,
    double holdout,
    HoldoutBy holdoutBy,
    long seed,
    @Nullable String init,
    @Nullable String perEntity,
    List<String> entityFeatures,
    double entityL2,
    boolean overwrite,
    @Nullable InputSpec reading) {
  public static final String TYPE = "train";
  private static final String DEFAULTS =
      """
      {"features": [], "exclude": [], "categorical": [], "sparse": [], "key": [], "entityFeatures": [],
       "l2": 1, "entityL2": 1, "batchSize": 128, "learningRate": 1, "warmUp": 2, "rounds": 100,
       "patience": 5, "leastImprovement": 1e-5, "holdoutBy": "KEY"}\
      """;

  public enum HoldoutBy {
    KEY,
    TIME
  }

  public TrainSpec {
    reading = InputSpec.USUAL.equals(reading) ? null : reading;
    new Checks()
        .need("input", Limits.isPath(input), "Training needs the path input.")
        .need("out", Limits.isPath(out), "Training needs the path out.")
        .need("init", init == null || Limits.isPath(init), "--init needs a path.")
        .need("label", label != null && !label.isBlank(), "--label needs the name of a column.")
        .need(
            "",
            holdoutBy != null
                && Stream.of(features, exclude, categorical, sparse, key, entityFeatures)
                    .allMatch(names -> names != null && names.stream().allMatch(Objects::nonNull)),
            "Leave an option out for its default, rather than making it null.")
        .need("l2", l2 >= 0 && l2 < 1e12, "--l2 cannot be negative.")
        .need("entityL2", entityL2 > 0 && entityL2 < 1e12, "--entity-l2 must be positive.")
        .need(
            "batchSize",
            batchSize >= 1 && batchSize <= RoundState.MAX_BATCH_SIZE,
            "--batch-size lies between 1 and 1,000,000.")
        .need(
            "learningRate",
            learningRate > 0 && learningRate <= 1000,
            "--learning-rate lies above 0, up to 1,000.")
        .need("rounds", rounds >= 0 && rounds <= 2000, "--rounds lies between 0 and 2,000.")
        .need("warmUp", warmUp >= 0 && warmUp <= 100, "--warm-up lies between 0 and 100.")
        .need("patience", patience >= 0, "--patience cannot be negative.")
        .need("leastImprovement", leastImprovement >= 0, "--least-improvement cannot be negative.")
        .need("holdout", holdout >= 0 && holdout < 1, "--holdout lies from 0 to below 1.")
        .need(
            "entityFeatures",
            perEntity != null || entityFeatures == null || entityFeatures.isEmpty(),
            "--entity-features needs --per-entity.")
        .end();
  }

  /** Reads a spec in which any option may be left out. */
  public static TrainSpec from(Json fields) {
    return Checks.read(
        Json.parse(DEFAULTS, Json.class),
        Checks.nest(fields, TrainSpec.class, "", InputSpec.class, "/reading"),
        TrainSpec.class);
  }

  public List<String> paths() {
    return Stream.of(input, out, init, reading == null ? null : reading.excludeKeys())
        .filter(Objects::nonNull)
        .toList();
  }
}
