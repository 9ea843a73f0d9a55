package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** What the release's parser takes, today's takes. A config file's keys are these flags too. */
@Tag("heavy")
class ReleaseFlagsTest {
  /** One of each form of number, span and size. A flag must take those that it took. */
  private static final List<String> NUMBERS =
      List.of("0", "1", "-1", "0.5", "5000000000", "5ms", "5s", "5m", "5h", "5d", "5k", "5g", "5t");

  private final SoftAssertions softly = new SoftAssertions();

  @Test
  void everyCommandKeepsItsFlagsAndParameters() throws Exception {
    try (URLClassLoader release = Release.classes()) {
      Method commandLine =
          release.loadClass("dev.tenon.cli.Main").getDeclaredMethod("commandLine", String[].class);
      commandLine.setAccessible(true);
      CommandLine old = (CommandLine) commandLine.invoke(null, (Object) new String[0]);
      assertThat(old.getSubcommands()).containsKeys("join", "master", "feed");
      compare(old.getCommandSpec(), Main.commandLine().getCommandSpec());
    }
    softly.assertAll();
  }

  private void compare(CommandSpec old, CommandSpec now) {
    String command = old.qualifiedName();
    for (OptionSpec option : old.options()) {
      for (String name : option.names()) {
        compare(command + " " + name, option, now.optionsMap().get(name), name + "=");
      }
    }
    for (PositionalParamSpec parameter : old.positionalParameters()) {
      compare(command + " " + parameter.paramLabel(), parameter, inPlaceOf(parameter, now), "");
    }
    for (ArgSpec argument : now.args()) {
      if (argument.required()) {
        ArgSpec before =
            argument instanceof OptionSpec option
                ? named(option, old)
                : inPlaceOf((PositionalParamSpec) argument, old);
        softly
            .assertThat(before != null && before.required())
            .as("%s has always needed %s", command, argument)
            .isTrue();
      }
    }
    for (String name : old.subcommands().keySet()) {
      CommandLine kept = now.subcommands().get(name);
      softly.assertThat(kept).as("%s %s", command, name).isNotNull();
      if (kept != null) {
        compare(old.subcommands().get(name).getCommandSpec(), kept.getCommandSpec());
      }
    }
  }

  private void compare(String name, ArgSpec old, ArgSpec now, String beforeValue) {
    softly.assertThat(now).as(name).isNotNull();
    if (now == null) {
      return;
    }
    softly
        .assertThat(
            now.arity().min() <= old.arity().min() && now.arity().max() >= old.arity().max())
        .as("%s, of arity %s, still takes %s values", name, now.arity(), old.arity())
        .isTrue();
    softly.assertThat(now.isMultiValue() || !old.isMultiValue()).as("%s repeats", name).isTrue();
    softly.assertThat(now.splitRegex()).as("what splits %s", name).isEqualTo(old.splitRegex());
    for (String value : values(old)) {
      if (parses(old.command(), beforeValue + value)) {
        softly
            .assertThat(parses(now.command(), beforeValue + value))
            .as("%s takes %s", name, value)
            .isTrue();
      }
    }
  }

  /** Values are tried on the parser, so that a flag's Java type is free to change. */
  private static List<String> values(ArgSpec argument) {
    Class<?> type = argument.auxiliaryTypes()[0];
    if (!type.isEnum()) {
      return type.isPrimitive() || Number.class.isAssignableFrom(type) ? NUMBERS : List.of();
    }
    List<String> values = new ArrayList<>();
    for (Object constant : type.getEnumConstants()) {
      String name = ((Enum<?>) constant).name();
      String lower = name.toLowerCase(Locale.ROOT);
      values.addAll(List.of(name, lower, lower.replace('_', '-')));
    }
    return values;
  }

  private static boolean parses(CommandSpec command, String argument) {
    List<String> words = new ArrayList<>(List.of(argument));
    for (CommandSpec level = command; level.parent() != null; level = level.parent()) {
      words.add(0, level.name());
    }
    // Or the lack of another, required argument would end the parse.
    command.parser().collectErrors(true);
    command.root().commandLine().parseArgs(words.toArray(String[]::new));
    return command.commandLine().getParseResult().errors().stream()
        .allMatch(CommandLine.MissingParameterException.class::isInstance);
  }

  private static OptionSpec named(OptionSpec option, CommandSpec command) {
    return Stream.of(option.names())
        .filter(command.optionsMap()::containsKey)
        .map(command.optionsMap()::get)
        .findFirst()
        .orElse(null);
  }

  private static PositionalParamSpec inPlaceOf(PositionalParamSpec parameter, CommandSpec command) {
    return command.positionalParameters().stream()
        .filter(other -> other.index().contains(parameter.index().min()))
        .findFirst()
        .orElse(null);
  }
}
