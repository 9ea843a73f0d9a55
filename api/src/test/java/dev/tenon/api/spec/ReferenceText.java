package dev.tenon.api.spec;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.HistoryColumn;
import dev.tenon.api.trainset.StepOptions;
import dev.tenon.api.trainset.TableSpec;
import java.util.List;
import java.util.stream.Stream;

/** Writes the tables of the page that lists every option. */
final class ReferenceText {
  private static final String MARK = "<!-- All below is generated from the declared options. -->\n";

  private ReferenceText() {}

  /** The page keeps its introduction. */
  static String page(String source) {
    StringBuilder page = new StringBuilder(source.substring(0, source.indexOf(MARK)) + MARK);
    Options input = Options.of(InputSpec.class);
    table(page, "## Reading an input", input.all(), true);
    for (String type : List.of("join", "aggregate", "train", "score", "exec")) {
      table(page, "## " + type, without(Specs.options(type).orElseThrow(), input), true);
    }
    Options build = Options.of(BuildSpec.class);
    Options table = Options.of(TableSpec.class);
    Options step = Options.of(StepOptions.class);
    table(page, "## build", build.all(), false);
    table(
        page,
        "### The leader and every step",
        table.all().stream().filter(option -> option.route().size() == 1).toList(),
        false);
    table(page, "### Every step", step.all(), false);
    build
        .find("add")
        .inner()
        .forEach((name, kind) -> table(page, "### " + name, without(kind, table, step), false));
    table(page, "### A column of a history", Options.of(HistoryColumn.class).all(), false);
    return page.toString();
  }

  private static List<Declared> without(Options options, Options... shown) {
    return options.all().stream()
        .filter(
            option ->
                !option.isTwin()
                    && Stream.of(shown).allMatch(other -> other.find(option.flag()) == null))
        .toList();
  }

  private static void table(
      StringBuilder page, String heading, List<Declared> options, boolean inRest) {
    page.append("\n")
        .append(heading)
        .append(
            inRest
                ? "\n\n| Option | In REST | Value | Meaning |\n|---|---|---|---|\n"
                : "\n\n| Field | Value | Meaning |\n|---|---|---|\n");
    for (Declared option : options) {
      page.append(
          "| `%s` |%s %s | %s%s%s |\n"
              .formatted(
                  option.flag(),
                  inRest ? " `" + option.name() + "` |" : "",
                  value(option),
                  option.has(Option.Trait.REQUIRED) ? "Required. " : "",
                  option.help().replace("*", "\\*"),
                  option.has(Option.Trait.HARMLESS) && inRest && !option.has(Option.Trait.REQUIRED)
                      ? " (R)"
                      : option.has(Option.Trait.PEER_EQUAL)
                          ? " (=)"
                          : option.has(Option.Trait.FOLLOWER_DECIDES) ? " (F)" : ""));
    }
  }

  private static String value(Declared option) {
    return switch (option.kind()) {
      case SWITCH -> "switch";
      case OBJECT, OBJECTS -> "fields";
      case STEPS -> "list";
      case NAMES -> option.label() + ",...";
      default -> option.label();
    };
  }
}
