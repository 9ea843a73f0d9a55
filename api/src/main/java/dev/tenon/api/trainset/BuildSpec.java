package dev.tenon.api.trainset;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What to build: the content of a file of {@code tenon build}, as JSON. A name may be written like
 * {@code max-age}, {@code maxAge} or {@code max_age}. The job checks all of it before any work.
 */
public record BuildSpec(Json fields) {
  public static final String TYPE = "build";

  public BuildSpec {
    if (!fields.as(JsonNode.class).isObject()) {
      throw badInput("A build is an object with leader, add and out.");
    }
  }

  public BuildSpec with(String field, Object value) {
    return new BuildSpec(fields.with(Json.of(Map.of(field, value))));
  }

  /** With each path replaced, as by one that is absolute. */
  public BuildSpec withPaths(UnaryOperator<String> change) {
    JsonNode all = fields.as(JsonNode.class);
    List<JsonNode> inputs = new ArrayList<>(List.of(all.path("leader")));
    all.path("add").forEach(step -> step.forEach(inputs::add));
    replace(all, "out", change);
    inputs.add(all);
    for (JsonNode input : inputs) {
      Stream.of("input", "exclude-keys", "excludeKeys", "exclude_keys")
          .forEach(name -> replace(input, name, change));
    }
    return new BuildSpec(Json.of(all));
  }

  private static void replace(JsonNode holder, String name, UnaryOperator<String> change) {
    if (holder instanceof ObjectNode object
        && object.hasNonNull(name)
        && object.get(name).isValueNode()) {
      object.put(name, change.apply(object.get(name).asText()));
    }
  }

  /** The files and folders that it names. */
  public List<String> paths() {
    List<String> paths = new ArrayList<>();
    withPaths(
        path -> {
          paths.add(path);
          return path;
        });
    return paths;
  }

  public JobRequest request() {
    return JobRequest.of(TYPE, fields);
  }
}
