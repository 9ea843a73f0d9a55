package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tenon.join.build.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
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
    for (Map.Entry<String, JsonNode> setting : read(file).properties()) {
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

  static JsonNode read(Path file) {
    try {
      JsonNode settings =
          YAMLMapper.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .build()
              .readTree(Files.readAllBytes(file));
      if (settings.isValueNode() || settings.isArray()) {
        throw badInput("%s must hold lines of 'option: value'.", file);
      }
      return settings;
    } catch (JacksonException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw badInput(
          "%s is not valid YAML%s.",
          file, e.getLocation() == null ? "" : " near line " + e.getLocation().getLineNr());
    } catch (IOException e) {
      throw badInput("%s cannot be read.", file);
    }
  }

  /**
   * As {@link #read}, but a value that YAML would respell, such as 010 or no, stays the text that
   * was typed.
   */
  static JsonNode readAsTyped(Path file) throws IOException {
    JsonNode all = read(file);
    try (JsonParser parser = new YAMLMapper().createParser(Files.readAllBytes(file))) {
      while (parser.nextToken() != null) {
        JsonPointer path = parser.getParsingContext().pathAsPointer();
        if (parser.currentToken().isScalarValue()
            && !parser.getText().isEmpty()
            && !parser.getText().equals(all.at(path).asText())) {
          if (all.at(path.head()) instanceof ArrayNode list) {
            list.set(path.last().getMatchingIndex(), parser.getText());
          } else if (all.at(path.head()) instanceof ObjectNode object) {
            object.put(path.last().getMatchingProperty(), parser.getText());
          }
        }
      }
    }
    return all;
  }

  /** The line of each field and item of a file that has been read, by its path. */
  static Map<String, Integer> lines(Path file) throws IOException {
    Map<String, Integer> lines = new HashMap<>();
    try (JsonParser parser = new YAMLMapper().createParser(Files.readAllBytes(file))) {
      while (parser.nextToken() != null) {
        String path = parser.getParsingContext().pathAsPointer().toString();
        if (!path.isEmpty()) {
          lines.putIfAbsent(
              Places.plain(path.substring(1)), parser.currentTokenLocation().getLineNr());
        }
      }
    }
    return lines;
  }

  private static CommandLine.ParameterException refuse(
      CommandLine.ParseResult command, String why) {
    return new CommandLine.ParameterException(command.commandSpec().commandLine(), why);
  }
}
