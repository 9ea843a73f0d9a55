package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Releases up to a694828 stored an aggregate's {@code where} as a list of filters such as {@code
 * shop=north}.
 */
final class ReleaseFilters {
  private static final Pattern FILTER =
      Pattern.compile("([^<>!=]+)(<=|>=|!=|==|<|>|=)(.*)", Pattern.DOTALL);
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]{1,3})?");

  private ReleaseFilters() {}

  /** In those filters a blank was the empty text, and differed from every value. */
  static String sql(String filter) {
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
