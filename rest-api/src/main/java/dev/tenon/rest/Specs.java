package dev.tenon.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import java.util.List;
import java.util.Map;

/**
 * The master's early look at the specs of Tenon's own job types. Any other type's is checked by its
 * planner.
 */
final class Specs {
  private Specs() {}

  /** Checks a job request's spec, and returns the paths in it. */
  static List<String> paths(JsonNode request) {
    Json spec = request.has("spec") ? Json.of(request.get("spec")) : Json.of(Map.of());
    return switch (request.path("type").asText()) {
      case AggregateSpec.TYPE -> AggregateSpec.from(spec).paths();
      case BuildSpec.TYPE -> new BuildSpec(spec).paths();
      case JoinSpec.TYPE -> JoinSpec.from(spec).paths();
      case FeedSpec.INDEX ->
          List.of(String.valueOf(Checks.read(spec, FeedSpec.Index.class).input()));
      case TrainSpec.TYPE -> TrainSpec.from(spec).paths();
      case ScoreSpec.TYPE -> ScoreSpec.from(spec).paths();
      case DeleteSpec.TYPE -> List.of(Checks.read(spec, DeleteSpec.class).out());
      case ExecSpec.TYPE -> ExecSpec.from(spec).paths();
      default -> List.of();
    };
  }
}
