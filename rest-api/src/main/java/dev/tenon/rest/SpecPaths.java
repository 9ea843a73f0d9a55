package dev.tenon.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.spec.Specs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The master's early look at the specs of Tenon's own job types. Any other type's is checked by its
 * planner.
 */
final class SpecPaths {
  private SpecPaths() {}

  /** Checks a job request's spec, and returns the paths in it. */
  static List<String> of(JsonNode request) {
    Json spec = request.has("spec") ? Json.of(request.get("spec")) : Json.of(Map.of());
    String type = request.path("type").asText();
    List<String> paths = new ArrayList<>();
    switch (type) {
      case FeedSpec.INDEX ->
          paths.add(String.valueOf(Checks.read(spec, FeedSpec.Index.class).input()));
      case DeleteSpec.TYPE -> paths.add(Checks.read(spec, DeleteSpec.class).out());
      default ->
          Specs.withPaths(
              type,
              Specs.checked(type, spec),
              path -> {
                paths.add(path);
                return path;
              });
    }
    return paths;
  }
}
