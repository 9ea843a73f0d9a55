package dev.tenon.api.train;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.DIR;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Specs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to score.
 *
 * @param reading null for the usual way
 */
public record ScoreSpec(
    @Option(value = PATH, traits = REQUIRED, help = "Blocks, or any other files.") String input,
    @Option(value = PATH, traits = REQUIRED, help = "A training's output, or a model.json.")
        String model,
    @Option(value = DIR, traits = REQUIRED, help = "Where the scores go.") String out,
    @Option(
            value = COLUMN,
            traits = COMMON,
            help = "The columns to keep. Default: the model's key.")
        List<String> key,
    @Option(traits = COMMON, help = "Replace earlier scores, once every row is scored.")
        boolean overwrite,
    @Group @Nullable InputSpec reading) {
  public static final String TYPE = "score";

  public ScoreSpec {
    reading = InputSpec.USUAL.equals(reading) ? null : reading;
  }

  public static ScoreSpec from(Json fields) {
    return Specs.read(ScoreSpec.class, fields);
  }
}
