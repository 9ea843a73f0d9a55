package dev.tenon.api.train;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.join.InputSpec;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to score.
 *
 * @param model a training's output folder, or its {@code model.json}
 * @param key empty for the model's
 * @param overwrite whether to replace the scores that {@code out} holds
 * @param reading null for the usual way
 */
public record ScoreSpec(
    String input,
    String model,
    String out,
    List<String> key,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean overwrite,
    @Nullable InputSpec reading) {
  public static final String TYPE = "score";

  public ScoreSpec {
    reading = InputSpec.USUAL.equals(reading) ? null : reading;
    key = requireNonNullElse(key, List.of());
    new Checks()
        .need("input", Limits.isPath(input), "Scoring needs the path input.")
        .need("model", Limits.isPath(model), "Scoring needs the path model.")
        .need("out", Limits.isPath(out), "Scoring needs the path out.")
        .need("key", key.stream().allMatch(Objects::nonNull), "--key needs the name of a column.")
        .end();
  }

  /** Reads a spec in which any option may be left out. */
  public static ScoreSpec from(Json fields) {
    return Checks.read(
        Checks.nest(fields, ScoreSpec.class, "", InputSpec.class, "/reading"), ScoreSpec.class);
  }

  public List<String> paths() {
    return Stream.of(input, model, out, reading == null ? null : reading.excludeKeys())
        .filter(Objects::nonNull)
        .toList();
  }
}
