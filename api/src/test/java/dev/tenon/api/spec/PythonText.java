package dev.tenon.api.spec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Writes the parts of the Python package that follow from the declared options. */
final class PythonText {
  private static final List<String> CALLS = List.of("join", "build", "train", "score");
  private static final String BEGIN = "        # Generated from the declared options.\n";
  private static final String END = "        # End of the generated keywords.\n";

  private PythonText() {}

  private static String keyword(Declared option) {
    return option.name().equals("from") ? "from_" : Names.plain(option.name()).replace('-', '_');
  }

  private static List<Declared> options(String call) {
    return Specs.options(call).orElseThrow().all().stream()
        .filter(option -> option.inner().isEmpty())
        .toList();
  }

  /** A parameter that is written by hand outside the marks stays as it is. */
  static String calls(String source) {
    String text = source;
    for (String call : CALLS) {
      int head = text.indexOf("    def " + call + "(");
      int from = text.indexOf(BEGIN, head) + BEGIN.length();
      String byHand = text.substring(head, from);
      text =
          text.substring(0, from)
              + options(call).stream()
                  .filter(option -> !byHand.contains(" " + keyword(option) + ":"))
                  .map(
                      option ->
                          "        " + keyword(option) + ": " + hint(option) + " | None = None,\n")
                  .collect(Collectors.joining())
              + text.substring(text.indexOf(END, from));
    }
    return text;
  }

  private static String hint(Declared option) {
    boolean time = option.option().value() == Option.Content.TIME;
    return switch (option.kind()) {
      case TEXT -> !time ? "str" : option.label().contains("..") ? "Period" : "Time";
      case PATH -> "Input";
      case CHOICE ->
          option.choices().stream().collect(Collectors.joining("\", \"", "Literal[\"", "\"]"));
      case SWITCH -> "bool";
      case WHOLE -> "int";
      case NUMBER -> "float";
      case SIZE -> "Size";
      case SPAN -> "Span";
      case NAMES, LINES -> time ? "Time | Sequence[Time]" : "Names";
      case LINES_OF_NAMES -> "Sequence[Names]";
      case PAIRS -> "Mapping[str, str | type]";
      case OBJECT, OBJECTS, STEPS -> throw new IllegalArgumentException(option.name());
    };
  }

  static String table() {
    Map<String, String> rows = new TreeMap<>();
    Set<String> choices = new TreeSet<>();
    for (String call : List.of("join", "train", "score")) {
      for (Declared option : options(call)) {
        String row =
            "    \"%s\": (\"%s\", \"%s\"),\n"
                .formatted(option.flag(), keyword(option), option.kind());
        assertThat(rows.put(option.flag(), row))
            .as("Python takes a flag to mean one thing")
            .isIn(null, row);
        option.choices().forEach(choice -> choices.add("    \"" + choice + "\",\n"));
      }
    }
    return "\"\"\"Generated from the declared options; docs/extending.md says how.\"\"\"\n\n"
        + "# By its flag, each option's keyword and the kind of its value.\n"
        + "OPTIONS: dict[str, tuple[str, str]] = {\n"
        + String.join("", rows.values())
        + "}\n\n# The words among which any option chooses.\nCHOICES: set[str] = {\n"
        + String.join("", choices)
        + "}\n";
  }
}
