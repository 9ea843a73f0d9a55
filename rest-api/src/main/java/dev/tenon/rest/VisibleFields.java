package dev.tenon.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the read token sees of a job's spec and result. The patterns list the paths of the texts,
 * lists and objects that it may see, as in {@code /steps/name}. A listed object also shows its own
 * numbers and switches. Any other text is hidden, and any other list or object is left out.
 */
final class VisibleFields {
  /** Paths, column names and choices. Conditions, spellings of null and arguments hold values. */
  private static final String SETTINGS =
      "input|leader|follower|out|model|init|scratch|command|name|source|mark|label|weight|offset"
          + "|key|followerKey|orKeys|time|followerTime|stats|select|drop|groupBy|sum|min|max|mean"
          + "|features|exclude|categorical|sparse|perEntity|entityFeatures|weightColumn|holdoutBy"
          + "|joiner|duplicates|format|outFormat|compression|decimal|clockChange|encoding"
          + "|zone|timeFormat|window|from|to|observed|dates|quiet|credit|party";

  /** The objects that those lie in. A build has them in its leader and in its steps. */
  private static final String HOLDERS =
      "options|reading|input|leader|follower|add|label|lookup|latest|history";

  private static final Pattern SPEC =
      Pattern.compile("(/(" + HOLDERS + "))*(/(" + SETTINGS + "))?");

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
    return keep(RESULTS.containsKey(type) ? SPEC : null, spec);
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
