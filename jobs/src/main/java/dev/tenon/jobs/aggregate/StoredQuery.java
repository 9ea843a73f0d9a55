package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Opens a job's spec as the tracker holds it. Releases up to a694828 stored {@code where} as a list
 * of filters such as {@code shop=north}, which become one condition in SQL.
 */
final class StoredQuery {
  private static final Pattern FILTER =
      Pattern.compile("([^<>!=]+)(<=|>=|!=|==|<|>|=)(.*)", Pattern.DOTALL);
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]{1,3})?");

  private StoredQuery() {}

  static AggregateSpec read(Json stored) {
    if (!(stored.as(JsonNode.class) instanceof ObjectNode spec && spec.path("where").isArray())) {
      return AggregateSpec.from(stored);
    }
    List<String> parts = new ArrayList<>();
    spec.remove("where").forEach(filter -> parts.add(sql(filter.asText())));
    if (!parts.isEmpty()) {
      if (spec.at("/reading/where").isTextual()) {
        parts.add(spec.at("/reading/where").asText());
      }
      spec.put("where", "(" + String.join(") and (", parts) + ")");
    }
    return AggregateSpec.from(Json.of(spec));
  }

  /** In those filters a blank was the empty text, and differed from every value. */
  private static String sql(String filter) {
    Matcher parts = FILTER.matcher(filter);
    if (!parts.matches()) {
      throw badInput("'%.80s' is no filter; give 'where' as one condition in SQL.", filter);
    }
    String column = '"' + parts.group(1).strip().replace("\"", "\"\"") + '"';
    String operator = parts.group(2).replace("==", "=");
    String value = parts.group(3).strip();
    if (value.matches("'.*'|\".*\"")) {
      value = value.substring(1, value.length() - 1);
    }
    boolean equality = operator.equals("=") || operator.equals("!=");
    if (value.isEmpty() && equality) {
      String blank = column + " is null or " + column + " like ''";
      return operator.equals("=") ? blank : "not (" + blank + ")";
    }
    String literal =
        NUMBER.matcher(value).matches()
            ? new BigDecimal(value).toPlainString()
            : "'" + value.replace("'", "''") + "'";
    String comparison = column + " " + operator + " " + literal;
    return operator.equals("!=") ? column + " is null or " + comparison : comparison;
  }
}
