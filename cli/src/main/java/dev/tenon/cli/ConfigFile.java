package dev.tenon.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tenon.api.TenonException;
import dev.tenon.api.spec.Names;
import dev.tenon.api.spec.Places;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** A YAML file is the command's flags by other means, so the two cannot drift apart. */
final class ConfigFile {
  static final String FLAG = "--config";

  /** Of the options that were taken from the file. */
  private Places places = Places.NONE;

  /** Parses again with the file's options added, if the command names a file. */
  CommandLine.ParseResult apply(CommandLine line, CommandLine.ParseResult parsed) {
    CommandLine.ParseResult command = parsed.subcommand();
    if (command == null || !command.hasMatchedOption(FLAG)) {
      return parsed;
    }
    Path file = command.matchedOption(FLAG).getValue();
    YamlFile yaml = YamlFile.readAsTyped(file);
    JsonNode meant = YamlFile.read(file).tree();
    List<String> known =
        command.commandSpec().options().stream()
            .map(option -> option.longestName().substring(2))
            .filter(name -> !FLAG.equals("--" + name))
            .toList();
    List<String> arguments = new ArrayList<>(parsed.originalArgs());
    Map<String, Integer> lines = new HashMap<>(yaml.places().lines());
    for (Map.Entry<String, JsonNode> setting : yaml.tree().properties()) {
      String name = setting.getKey();
      if (!known.contains(name)) {
        throw yaml.places().refusal(name, Names.unknown(name, known));
      }
      CommandLine.Model.OptionSpec option = command.commandSpec().findOption("--" + name);
      // A text stays as it was typed, while a number or a switch may be in any of YAML's spellings.
      boolean isText =
          !option.type().isPrimitive()
              && !option.typeInfo().isBoolean()
              && !Number.class.isAssignableFrom(option.type());
      for (JsonNode value :
          values(isText ? setting.getValue() : meant.get(name), option.typeInfo().isMap())) {
        if (!value.isValueNode() || value.isNull()) {
          throw yaml.places().refusal(name, "'" + name + "' needs a value or a list.");
        }

        if (!command.hasMatchedOption(option)) {
          arguments.add("--" + name + "=" + value.asText());
        }
      }
    }
    command
        .matchedOptions()
        .forEach(flag -> lines.put(flag.longestName().substring(2), Places.ELSEWHERE));
    places = new Places(yaml.places().file(), lines);
    try {
      return line.parseArgs(arguments.toArray(String[]::new));
    } catch (CommandLine.ParameterException e) {
      // The flags alone were parsed before, so the mistake is the file's.
      String name =
          e.getArgSpec() instanceof CommandLine.Model.OptionSpec option
              ? option.longestName().substring(2)
              : "";
      throw places.refusal(name, e.getMessage() + ".");
    }
  }

  /** The same refusal, with its line if it is about an option from the file. */
  TenonException locate(TenonException refusal) {
    return refusal.fields().keySet().stream().anyMatch(places.lines()::containsKey)
        ? places.locate(refusal)
        : refusal;
  }

  /** An option of NAME=VALUE pairs can be written as a mapping. */
  private static Iterable<JsonNode> values(JsonNode setting, boolean pairs) {
    if (pairs && setting.isObject() && setting.valueStream().allMatch(JsonNode::isTextual)) {
      return setting.properties().stream()
          .<JsonNode>map(pair -> TextNode.valueOf(pair.getKey() + "=" + pair.getValue().asText()))
          .toList();
    }
    return setting.isArray() ? setting : List.of(setting);
  }
}
