package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Names;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.sql.SqlCondition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conditions of {@code --require}, over the numbers in a job's report. */
public final class Requirements {
  private static final String FLAG = "--require";

  /** Not known before the blocks are written, which is when the conditions are judged. */
  private static final Set<String> UNKNOWN = Set.of("blocks", "version");

  private final List<String> conditions;
  private final Map<String, Number> zeros;
  private final String subject;

  private Requirements(Requirements other, String subject) {
    conditions = other.conditions;
    zeros = other.zeros;
    this.subject = subject;
  }

  /**
   * Refuses a condition that cannot be judged.
   *
   * @param blank a report with a 0 in every field that the job can give
   * @param open the field whose own fields depend on the data, or null
   */
  public Requirements(List<String> conditions, Object blank, @Nullable String open) {
    this.conditions = conditions;
    subject = "";
    zeros = conditions.isEmpty() ? Map.of() : figures(blank);
    for (String text : conditions) {
      List<String> names = parse(text).columns();
      for (String name : names) {
        if (!zeros.containsKey(name)
            && Projection.rootOf(Stream.ofNullable(open).toList(), name) < 0) {
          throw badInput(
                  "%s names '%s', which is no figure of the report; %s",
                  FLAG,
                  name,
                  Names.nearest(name, zeros.keySet())
                      .map(near -> "did you mean '" + near + "'?")
                      .orElse("it has " + ColumnNames.listed(List.copyOf(zeros.keySet())) + "."))
              .in("require");
        }
      }
      holds(text, zeros);
    }
  }

  /** The same, with failures that name a part of the output, unless that is null. */
  public Requirements about(@Nullable String part) {
    return part == null ? this : new Requirements(this, part + ": ");
  }

  private static SqlCondition parse(String text) {
    return new SqlCondition(text, FLAG, InputSpec.USUAL);
  }

  private static boolean holds(String text, Map<String, Number> figures) {
    SqlCondition condition = parse(text);
    try {
      return condition.holds(at -> figures.get(condition.columns().get(at)));
    } catch (SqlCondition.Unfit e) {
      throw badInput(
              "%s '%s' %s; compare figures, as in 'leader.rows > 0'.", FLAG, text, e.getMessage())
          .in("require");
    }
  }

  /** Throws if a condition is not met. One that divides by 0 is not. */
  public void judge(Object report) {
    if (conditions.isEmpty()) {
      return;
    }
    Map<String, Number> figures = new HashMap<>(zeros);
    figures.putAll(figures(report));
    List<String> unmet =
        conditions.stream()
            .filter(text -> !holds(text, figures))
            .map(
                text ->
                    FLAG
                        + " '"
                        + text
                        + "' is not met: "
                        + parse(text).columns().stream()
                            .map(
                                name ->
                                    name
                                        + " is "
                                        + Objects.toString(figures.get(name), "not in the report"))
                            .collect(Collectors.joining(", "))
                        + ".")
            .toList();
    if (!unmet.isEmpty()) {
      throw new TenonException(ErrorCode.UNMET, subject + String.join(" ", unmet));
    }
  }

  /** By their paths. A list counts as its length, and an entry with a name is found by that. */
  private static Map<String, Number> figures(Object report) {
    Map<String, Number> figures = new LinkedHashMap<>();
    Json.of(report)
        .as(JsonNode.class)
        .properties()
        .forEach(field -> collect(field.getKey(), field.getValue(), figures));
    figures.keySet().removeAll(UNKNOWN);
    return figures;
  }

  private static void collect(String path, JsonNode value, Map<String, Number> figures) {
    if (value.isNumber()) {
      figures.put(
          path, value.isIntegralNumber() ? (Number) value.asLong() : (Number) value.asDouble());
    } else if (value.isArray()) {
      figures.put(path, (long) value.size());
      for (JsonNode entry : value) {
        if (entry.has("name")) {
          collect(path + "." + entry.get("name").asText(), entry, figures);
        }
      }
    } else {
      value
          .properties()
          .forEach(field -> collect(path + "." + field.getKey(), field.getValue(), figures));
    }
  }
}
