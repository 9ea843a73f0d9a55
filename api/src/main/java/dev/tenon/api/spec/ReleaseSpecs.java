package dev.tenon.api.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.join.JoinSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Migrates the specs that releases up to a694828 have stored. */
final class ReleaseSpecs {
  /** They wrote all of these into a join's spec, and no user gives them all. */
  private static final List<String> WHOLE =
      List.of("followerKey", "orKeys", "stats", "peerWorkers", "startTime", "endTime");

  /** Of any other option that stood both at the top and nested, the one at the top held. */
  private static final Set<String> NESTED_WINS = Set.of("format", "encoding", "zone", "timeFormat");

  private ReleaseSpecs() {}

  /** Puts nested options beside the others. */
  static JsonNode flat(Json given) {
    JsonNode spec = given.as(JsonNode.class);
    if (!(spec instanceof ObjectNode fields)) {
      return spec;
    }
    // In a whole spec, no compression and 4096 rows stood for the defaults.
    if (WHOLE.stream().allMatch(fields::has)) {
      fields
          .properties()
          .removeIf(
              field -> Set.of("compression=\"NONE\"", "blockRows=4096").contains(field.toString()));
    }
    if (fields.path("options") instanceof ObjectNode options) {
      lift(options, "follower", "follower", fields);
      lift(options, "input", "", fields);
      lift(options, "party", "", fields);
    }
    lift(fields, "options", "", fields);
    lift(fields, "reading", "", fields);
    return fields;
  }

  private static void lift(ObjectNode holder, String name, String prefix, ObjectNode top) {
    if (holder.path(name).isObject() || holder.path(name).isNull()) {
      for (Map.Entry<String, JsonNode> field : holder.remove(name).properties()) {
        String flat =
            prefix + (prefix.isEmpty() ? field.getKey() : StringUtils.capitalize(field.getKey()));
        if (!top.hasNonNull(flat) || (NESTED_WINS.contains(flat) && !field.getValue().isNull())) {
          top.set(flat, field.getValue());
        }
      }
    }
  }

  /** Replaces the options that are gone. */
  static Json withTodaysOptions(String type, Json stored) {
    if (!(type.equals(JoinSpec.TYPE) || type.equals(AggregateSpec.TYPE))) {
      return stored;
    }
    if (!(stored.as(JsonNode.class) instanceof ObjectNode given)) {
      return stored;
    }
    JsonNode filters = given.path("where");
    if (filters.isArray()) {
      given.remove("where");
    }
    ObjectNode fields = (ObjectNode) flat(Json.of(given));
    if (filters.isArray()) {
      JsonNode sql = fields.path("where");
      List<String> parts =
          Stream.concat(
                  filters.valueStream().map(filter -> ReleaseFilters.sql(filter.asText())),
                  Stream.of(sql).filter(JsonNode::isTextual).map(JsonNode::asText))
              .toList();
      fields.put(
          "where",
          parts.isEmpty()
              ? null
              : parts.size() == 1 ? parts.get(0) : "(" + String.join(") and (", parts) + ")");
    }
    // With all these empty lists, the values below would be taken for a release's defaults.
    fields
        .properties()
        .removeIf(
            field ->
                WHOLE.contains(field.getKey())
                    && field.getValue().isArray()
                    && field.getValue().isEmpty());
    Map.of("parquetCompression", "compression", "parquetBlockRows", "blockRows")
        .forEach(
            (old, now) -> {
              if (fields.has(old)) {
                fields.set(now, fields.remove(old));
              }
            });
    return Json.of(fields);
  }
}
