package dev.tenon.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the read token sees of a job's spec and result. A declared option says itself whether it may
 * hold data. For all else, the patterns list the paths of the texts, lists and objects that it may
 * see, as in {@code /steps/name}. A listed object also shows its own numbers and switches. Any
 * other text is hidden, and any other list or object is left out.
 */
final class VisibleFields {
  /** The specs of the job types that declare no options have only paths and names. */
  private static final Pattern UNDECLARED_SPEC = Pattern.compile("(/(input|out|name|source))?");

  private static final Pattern COUNTS = Pattern.compile("");

  private static final Map<String, Pattern> RESULTS =
      Map.of(
          JoinSpec.TYPE,
          Pattern.compile(
              "|/(state|digest|leader|follower|stats|windows(/window)?|stages(/name)?"
                  + "|skipped(/leader|/follower)?|keys(/pairs|/distinct)?)"),
          BuildSpec.TYPE,
          Pattern.compile(
              "|/(state|digest|leader(/skipped)?|steps(/name|/kind|/input|/skipped|/ages(/window)?)?"
                  + "|columns(/name|/type|/origin)?|days(/date|/outcome)?)"),
          TrainSpec.TYPE,
          Pattern.compile(
              "|/(state|holdout|entities(/training|/holdout)?|(features|leftOut)(/.*)?)"),
          ExecSpec.TYPE,
          Pattern.compile("|/runs(/worker|/device)?"),
          AggregateSpec.TYPE,
          COUNTS,
          ScoreSpec.TYPE,
          COUNTS,
          DeleteSpec.TYPE,
          COUNTS,
          FeedSpec.INDEX,
          COUNTS,
          SourceSpec.WATCH,
          COUNTS);

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private VisibleFields() {}

  static Json ofSpec(String type, Json spec) {
    Options options = Specs.options(type).orElse(null);
    return options != null && !spec.equals(Json.NULL)
        ? Json.of(declared(options, spec.as(JsonNode.class)))
        : keep(RESULTS.containsKey(type) ? UNDECLARED_SPEC : null, spec);
  }

  /**
   * A spec with a mistake is stored as it was given, so any field may be unknown or of another
   * shape.
   */
  private static JsonNode declared(Options options, JsonNode spec) {
    if (!spec.isObject()) {
      return NODES.textNode(Redaction.HIDDEN);
    }
    ObjectNode kept = NODES.objectNode();
    for (Map.Entry<String, JsonNode> field : spec.properties()) {
      Declared option = options.find(field.getKey());
      JsonNode shown = option == null ? null : shown(option, field.getValue());
      if (shown != null) {
        kept.set(field.getKey(), shown);
      }
    }
    return kept;
  }

  private static @Nullable JsonNode shown(Declared option, JsonNode value) {
    Map<String, Options> inner = option.inner();
    return switch (option.kind()) {
      case OBJECT -> declared(inner.values().iterator().next(), value);
      case STEPS -> {
        ArrayNode steps = NODES.arrayNode();
        for (JsonNode step : value) {
          ObjectNode kept = steps.addObject();
          inner.keySet().stream()
              .filter(step::has)
              .forEach(
                  kind ->
                      kept.set(kind, declared(requireNonNull(inner.get(kind)), step.get(kind))));
        }
        yield steps;
      }
      case OBJECTS, PAIRS, LINES -> null;
      case TEXT ->
          option.option().value() == Option.Content.DATA ? NODES.textNode(Redaction.HIDDEN) : value;
      default -> value;
    };
  }

  static Json ofResult(String type, Json result) {
    return keep(RESULTS.get(type), result);
  }

  /** Nothing is listed for a job type of the user's own, in which even a number may be data. */
  private static Json keep(@Nullable Pattern listed, Json value) {
    if (value.equals(Json.NULL)) {
      return value;
    }
    JsonNode tree = value.as(JsonNode.class);
    return Json.of(listed == null || !tree.isObject() ? Redaction.HIDDEN : keep(listed, "", tree));
  }

  private static @Nullable JsonNode keep(Pattern listed, String path, JsonNode value) {
    if (path.equals("/warnings")) {
      return Json.of(Redaction.warnings(value.size())).as(JsonNode.class);
    }
    if (path.equals("/columns/type") && value.isTextual()) {
      return NODES.textNode(Redaction.outerType(value.asText()));
    }
    if (!listed.matcher(path).matches()) {
      return value.isContainerNode()
          ? null
          : value.isTextual() ? NODES.textNode(Redaction.HIDDEN) : value;
    }
    if (value.isArray()) {
      return NODES
          .arrayNode()
          .addAll(value.valueStream().map(item -> keep(listed, path, item)).toList());
    }
    if (!value.isObject()) {
      return value;
    }
    ObjectNode kept = NODES.objectNode();
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      JsonNode shown = keep(listed, path + "/" + field.getKey(), field.getValue());
      if (shown != null) {
        kept.set(field.getKey(), shown);
      }
    }
    return kept;
  }
}
