package dev.tenon.api.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A filter on rows, such as {@code price>=10}. */
public record Condition(String column, String operator, String value) {
  private static final Pattern FORM =
      Pattern.compile("([^<>!=]+)(<=|>=|!=|==|<|>|=)(?![<>=])(.*)", Pattern.DOTALL);
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]{1,3})?");

  public static Condition parse(@Nullable String text) {
    Matcher form = FORM.matcher(requireNonNullElse(text, ""));
    if (!form.matches() || form.group(1).isBlank()) {
      throw badInput(
          "'%.80s' is no filter; give --where a column, one of = != < <= > >=, and a value, such as"
              + " 'price>=10'.",
          text);
    }
    String value = form.group(3).strip();
    boolean quoted = value.matches("'.*'|\".*\"");
    Condition condition =
        new Condition(
            form.group(1).strip(),
            form.group(2).replace("==", "="),
            quoted ? value.substring(1, value.length() - 1) : value);
    if (condition.orders()
        && condition.number() == null
        && condition.value.matches("[-+]?[0-9]*(,[0-9]+)+(\\.[0-9]+)?|[-+]?[0-9.]+,[0-9]+")) {
      throw badInput(
          "'%.80s' has a comma in its number; write the number of a --where with a point and no"
              + " separators.",
          text);
    }
    return condition;
  }

  /** Whether it asks for less or more, rather than for equality. */
  public boolean orders() {
    return !operator.equals("=") && !operator.equals("!=");
  }

  /** Null if cells are compared with the value as text, as they are with {@code 007}. */
  public @Nullable BigDecimal number() {
    return NUMBER.matcher(value).matches() ? new BigDecimal(value) : null;
  }

  /** Whether a cell passes that compares so with the value. */
  public boolean accepts(int order) {
    return switch (operator) {
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      case ">=" -> order >= 0;
      case "!=" -> order != 0;
      default -> order == 0;
    };
  }
}
