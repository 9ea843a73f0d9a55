package dev.tenon.api.train;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Checks;
import dev.tenon.api.Limits;
import java.util.List;
import java.util.Objects;

/**
 * What to score.
 *
 * @param model a training's output folder, or its {@code model.json}
 * @param key empty for the model's
 * @param overwrite whether to replace the scores that {@code out} holds
 */
public record ScoreSpec(
    String input,
    String model,
    String out,
    List<String> key,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean overwrite) {
  public static final String TYPE = "score";

  public ScoreSpec {
    key = requireNonNullElse(key, List.of());
    new Checks()
        .need("input", Limits.isPath(input), "Scoring needs the path input.")
        .need("model", Limits.isPath(model), "Scoring needs the path model.")
        .need("out", Limits.isPath(out), "Scoring needs the path out.")
        .need("key", key.stream().allMatch(Objects::nonNull), "--key needs the name of a column.")
        .end();
  }

  public ScoreSpec(String input, String model, String out, List<String> key) {
    this(input, model, out, key, false);
  }

  public List<String> paths() {
    return List.of(input, model, out);
  }
}
