package dev.tenon.api.train;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.DIR;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.rounds.RoundState;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Specs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to train. A finished model is recognised by the JSON of these components, so a new one must
 * be null by default.
 *
 * @param reading null for the usual way
 */
public record TrainSpec(
    @Option(value = PATH, traits = REQUIRED, help = "Merged blocks, or one side's.") String input,
    @Option(value = DIR, traits = REQUIRED, help = "Where model.json and report.json go.")
        String out,
    @Option(value = COLUMN, traits = REQUIRED, help = "What to predict: 0 or 1. It can be joined.")
        String label,
    @Option(
            value = COLUMN,
            traits = COMMON,
            help = "Use just these. Default: all that do not give the label away.")
        List<String> features,
    @Option(value = COLUMN, help = "Leave these out.") List<String> exclude,
    @Option(value = COLUMN, help = "Numbers that are categories.") List<String> categorical,
    @Option(value = COLUMN, help = "Cells that list NAME or NAME:VALUE.") List<String> sparse,
    @Option(value = COLUMN, help = "Each row's weight.") @Nullable String weight,
    @Option(value = COLUMN, help = "Added to each row's log-odds.") @Nullable String offset,
    @Option(value = COLUMN, traits = COMMON, help = "Default: the join's, or example_id.")
        List<String> key,
    @Option(value = COLUMN, traits = COMMON, help = "Default: the join's, or event_time.")
        @Nullable String time,
    @Option(otherwise = "1", min = 0, max = 1e12, help = "The penalty beside the summed loss.")
        double l2,
    @Option(help = "Fit the global model without one.") boolean noIntercept,
    @Option(
            otherwise = "128",
            min = 1,
            max = RoundState.MAX_BATCH_SIZE,
            help = "Rows in a mini-batch.")
        int batchSize,
    @Option(otherwise = "1", min = 0, max = 1000, help = "Scales the steps.") double learningRate,
    @Option(otherwise = "2", min = 0, max = 100, help = "Rounds of smaller steps at the start.")
        int warmUp,
    @Option(otherwise = "100", min = 0, max = 2000, help = "The most rounds after those.")
        int rounds,
    @Option(
            otherwise = "5",
            min = 0,
            help = "Stop after this many rounds with no gain; 0 never does.")
        int patience,
    @Option(otherwise = "0.00001", min = 0, help = "The fall in loss that is a gain.")
        double leastImprovement,
    @Option(
            otherwise = "0",
            label = "SHARE",
            min = 0,
            traits = COMMON,
            help = "Set this share aside, and stop by its loss.")
        double holdout,
    @Option(otherwise = "key", help = "By time, the latest rows are held out.") HoldoutBy holdoutBy,
    @Option(otherwise = "0", help = "Chooses the batches and the held-out keys.") long seed,
    @Option(value = PATH, help = "Start from this earlier model.") @Nullable String init,
    @Option(value = COLUMN, help = "Then fit a model for each value of this column.")
        @Nullable String perEntity,
    @Option(value = COLUMN, help = "What those use beside an intercept.")
        List<String> entityFeatures,
    @Option(otherwise = "1", min = 0, max = 1e12, help = "Their penalty.") double entityL2,
    @Option(traits = COMMON, help = "Replace an earlier model.") boolean overwrite,
    @Group @Nullable InputSpec reading)
    implements Checked {
  public static final String TYPE = "train";

  public enum HoldoutBy {
    KEY,
    TIME
  }

  public TrainSpec {
    reading = InputSpec.USUAL.equals(reading) ? null : reading;
  }

  public static TrainSpec from(Json fields) {
    return Specs.read(TrainSpec.class, fields);
  }

  @Override
  public void check(Checks checks) {
    checks
        .need("entityL2", entityL2 > 0, "--entity-l2 must be positive.")
        .need("learningRate", learningRate > 0, "--learning-rate must be positive.")
        .need("holdout", holdout < 1, "--holdout lies from 0 to below 1.")
        .need(
            "entityFeatures",
            perEntity != null || entityFeatures.isEmpty(),
            "--entity-features needs --per-entity.");
  }
}
