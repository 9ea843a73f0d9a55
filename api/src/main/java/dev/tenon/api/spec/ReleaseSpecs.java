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

/** Migrates the specs that releases up to a694828 have stored. */
final class ReleaseSpecs {
  /** They wrote all of these into a join's spec, and no user gives them all. */
  private static final List<String> WHOLE =
      List.of("followerKey", "orKeys", "stats", "peerWorkers", "startTime", "endTime");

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
      lift(options, "follower", "follower-", fields);
      lift(options, "input", "", fields);
      lift(options, "party", "", fields);
    }
    lift(fields, "options", "", fields);
    lift(fields, "reading", "", fields);
    return fields;
  }

  private static void lift(ObjectNode holder, String name, String prefix, ObjectNode top) {
    if (holder.path(name).isObject() || holder.path(name).isNull()) {
      holder
          .remove(name)
          .forEachEntry(
              (inner, value) ->
                  top.set(
                      prefix.isEmpty() || inner.isEmpty()
                          ? inner
                          : Names.camel(prefix + inner.replace("-", "")),
                      value));
    }
  }

  /** Replaces the options that are gone. */
  static Json withTodaysOptions(String type, Json stored) {
    if (!(type.equals(JoinSpec.TYPE) || type.equals(AggregateSpec.TYPE))) {
      return stored;
    }
    JsonNode filters = stored.as(JsonNode.class).path("where");
    if (!(flat(stored) instanceof ObjectNode fields)) {
      return stored;
    }
    if (filters.isArray()) {
      JsonNode sql = fields.remove("where");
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
    // Without this, the values below would be taken for the defaults again.
    fields
        .properties()
        .removeIf(
            field ->
                field.getValue().isArray()
                    && field.getValue().isEmpty()
                    && !field.getKey().equals("key"));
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
