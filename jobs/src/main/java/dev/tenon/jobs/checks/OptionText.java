package dev.tenon.jobs.checks;

import java.util.List;
import java.util.function.UnaryOperator;

/** Writes an option as its user would add it. */
public interface OptionText {
  /** As a line of a build. YAML reads a bare {@code null} as no name at all. */
  OptionText BUILD =
      (name, value) ->
          (name.equals("null") ? "\"null\"" : name)
              + ": "
              + (name.endsWith("null") ? "\"" + value + "\"" : value);

  String of(String name, String value);

  default String of(String name, List<String> values) {
    return equals(BUILD) ? of(name, values.toString()) : of(name, String.join(",", values));
  }

  static OptionText flags(UnaryOperator<String> flag) {
    return (name, value) ->
        flag.apply(name) + " " + (value.matches("[\\w.,+:/=-]+") ? value : "'" + value + "'");
  }
}
