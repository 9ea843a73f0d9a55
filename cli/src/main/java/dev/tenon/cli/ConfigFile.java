package dev.tenon.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** A YAML file is the command's flags by other means, so the two cannot drift apart. */
final class ConfigFile {
  static final String FLAG = "--config";

  private ConfigFile() {}

  /** Parses again with the file's options added, if the command names a file. */
  static CommandLine.ParseResult apply(CommandLine line, CommandLine.ParseResult parsed) {
    CommandLine.ParseResult command = parsed.subcommand();
    if (command == null || !command.hasMatchedOption(FLAG)) {
      return parsed;
    }
    Path file = command.matchedOption(FLAG).getValue();
    List<String> arguments = new ArrayList<>(parsed.originalArgs());
    for (Map.Entry<String, JsonNode> setting : YamlFile.read(file).properties()) {
      String flag = "--" + setting.getKey();
      if (command.commandSpec().findOption(flag) == null || flag.equals(FLAG)) {
        throw refuse(command, file + " has '" + setting.getKey() + "', which is no option");
      }
      for (JsonNode value :
          values(setting.getValue(), command.commandSpec().findOption(flag).typeInfo().isMap())) {
        if (!value.isValueNode() || value.isNull()) {
          throw refuse(command, file + " needs a value or a list for '" + setting.getKey() + "'");
        }
        if (!command.hasMatchedOption(flag)) {
          arguments.add(flag + "=" + value.asText());
        }
      }
    }
    return line.parseArgs(arguments.toArray(String[]::new));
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

  private static CommandLine.ParameterException refuse(
      CommandLine.ParseResult command, String why) {
    return new CommandLine.ParameterException(command.commandSpec().commandLine(), why);
  }
}
