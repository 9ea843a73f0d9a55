package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's OpenAPI document has the release's routes, parameters and fields. */
@Tag("heavy")
class ReleaseRoutesTest {
  @TempDir Path dir;

  @Test
  void theRoutesOnlyGrow() throws Exception {
    Description old = describe(Release.OLD);
    Description now = describe(Release.NEW);
    assertThat(old.facts)
        .contains(
            "get /api/v1/jobs query state enum \"RUNNING\"",
            "get /api/v1/jobs/{} 200 application/json.stages[].rows type \"integer\"");
    assertThat(old.facts)
        .filteredOn(fact -> !now.facts.contains(fact))
        .as("what is gone")
        .isEmpty();
    assertThat(now.required)
        .filteredOn(part -> old.routes.stream().anyMatch(route -> part.startsWith(route + " ")))
        .as("what a request to a released route must have")
        .isSubsetOf(old.required);
  }

  private Description describe(Release release) throws Exception {
    try (ReleaseCluster cluster = new ReleaseCluster(release, dir.resolve(release.name()))) {
      cluster.startMaster();
      return new Description(cluster.get("/openapi.json"));
    }
  }

  /** A document as lines of text. References are followed, since no client sees a type's name. */
  private static final class Description {
    final Set<String> routes = new TreeSet<>();
    final Set<String> facts = new TreeSet<>();
    final Set<String> required = new TreeSet<>();
    private final JsonNode document;

    Description(JsonNode document) {
      this.document = document;
      for (Map.Entry<String, JsonNode> path : document.path("paths").properties()) {
        for (Map.Entry<String, JsonNode> method : path.getValue().properties()) {
          addRoute(
              method.getKey() + " " + path.getKey().replaceAll("\\{\\w+}", "{}"),
              method.getValue());
        }
      }
      // A job's spec and result are any JSON to the routes.
      for (String name : List.of("JoinSpec", "JoinReport")) {
        addSchema(name, document.at("/components/schemas/" + name), false);
      }
    }

    private void addRoute(String route, JsonNode operation) {
      routes.add(route);
      facts.add(route);
      for (JsonNode parameter : operation.path("parameters")) {
        String place = parameter.path("in").asText();
        if (!place.equals("path")) {
          String name = route + " " + place + " " + parameter.path("name").asText();
          addSchema(name, parameter.path("schema"), true);
          if (parameter.path("required").asBoolean()) {
            required.add(name);
          }
        }
      }
      addContent(route + " body", operation.path("requestBody"), true);
      for (Map.Entry<String, JsonNode> response : operation.path("responses").properties()) {
        addContent(route + " " + response.getKey(), response.getValue(), false);
      }
    }

    private void addContent(String name, JsonNode body, boolean sent) {
      for (Map.Entry<String, JsonNode> type : body.path("content").properties()) {
        addSchema(name + " " + type.getKey(), type.getValue().path("schema"), sent);
      }
    }

    private void addSchema(String name, JsonNode given, boolean sent) {
      JsonNode schema =
          given.has("$ref") ? document.requiredAt(given.get("$ref").asText().substring(1)) : given;
      facts.add(name);
      for (String keyword : List.of("type", "default")) {
        if (schema.has(keyword)) {
          facts.add(name + " " + keyword + " " + schema.get(keyword));
        }
      }
      schema.path("enum").forEach(value -> facts.add(name + " enum " + value));
      if (sent) {
        schema.path("required").forEach(field -> required.add(name + "." + field.asText()));
      }
      for (Map.Entry<String, JsonNode> field : schema.path("properties").properties()) {
        addSchema(name + "." + field.getKey(), field.getValue(), sent);
      }
      if (schema.has("items")) {
        addSchema(name + "[]", schema.get("items"), sent);
      }
      if (schema.has("additionalProperties")) {
        addSchema(name + ".*", schema.get("additionalProperties"), sent);
      }
    }
  }
}
