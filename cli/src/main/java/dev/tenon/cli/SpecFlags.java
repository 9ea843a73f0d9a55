package dev.tenon.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives the command that mixes it in a flag for each option of a spec. */
@CommandLine.Command
final class SpecFlags {
  /** In the help, they follow the command's own first flags. */
  private static final int FIRST_PLACE = 100;

  private final List<Declared> options;
  private final Map<String, OptionSpec> flags = new HashMap<>();

  SpecFlags(Class<?> spec) {
    this(spec, any -> true);
  }

  SpecFlags(Class<?> spec, Predicate<Declared> offered) {
    options = Options.of(spec).all().stream().filter(offered).toList();
  }

  @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
  void addTo(CommandSpec command) {
    for (Declared option : options) {
      OptionSpec.Builder flag =
          OptionSpec.builder("--" + option.flag())
              .order(FIRST_PLACE + flags.size())
              .hidden(option.isTwin())
              .paramLabel(option.label())
              .description(option.help().replace("%", "%%"));
      switch (option.kind()) {
        case SWITCH -> flag.type(Boolean.class);
        case NAMES -> flag.type(List.class).auxiliaryTypes(String.class).splitRegex(",");
        case LINES, LINES_OF_NAMES -> flag.type(List.class).auxiliaryTypes(String.class);
        case PAIRS -> flag.type(Map.class).auxiliaryTypes(String.class, String.class);
        default ->
            flag.type(String.class)
                .completionCandidates(
                    option.kind() == Declared.Kind.CHOICE ? option.choices() : null);
      }
      if (!option.option().alone().isEmpty()) {
        flag.arity("0..1").fallbackValue(option.option().alone());
      }
      flags.put(option.flag(), flag.build());
      command.addOption(flags.get(option.flag()));
    }
  }

  /** One flag's value as it was typed, or null. */
  @Nullable Object typed(String flag) {
    return requireNonNull(flags.get(flag)).getValue();
  }

  /** The flags that were given, by their names. The function resolves a path that is read. */
  ObjectNode given(UnaryOperator<String> input) {
    ObjectNode given = JsonNodeFactory.instance.objectNode();
    for (Declared option : options) {
      Object value = typed(option.flag());
      if (value instanceof String path && option.kind() == Declared.Kind.PATH) {
        given.put(
            option.flag(),
            option.option().value() == Option.Content.DIR
                ? Subcommand.absolute(path)
                : input.apply(path));
      } else if (value != null) {
        given.set(option.flag(), Notation.FILE.json(value));
      }
    }
    return given;
  }
}
