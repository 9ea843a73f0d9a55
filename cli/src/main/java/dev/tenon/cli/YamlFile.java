package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tenon.api.TenonException;
import dev.tenon.api.spec.Names;
import dev.tenon.api.spec.Places;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML file as JSON, with its aliases and merge keys written out. Jackson's own reader would take
 * an alias for the text of its name.
 */
final class YamlFile {
  /**
   * What aliases may add, in characters. Nested ones can otherwise blow a few lines up to
   * gigabytes.
   */
  private static final int MAX_ADDED = 1_000_000;

  /** An alias may stand inside its own anchor. */
  private static final int MAX_DEPTH = 100;

  private static final int MAX_ALIASES = 1000;
  private static final YAMLMapper SCALARS = new YAMLMapper();

  private final Path file;
  private final boolean asTyped;
  private final Map<String, Integer> lines = new HashMap<>();
  private JsonNode tree = MissingNode.getInstance();
  private long room;

  private YamlFile(Path file, boolean asTyped) {
    this.file = file;
    this.asTyped = asTyped;
  }

  /**
   * With the values that YAML gives, for a reader that cannot tell a number from a text by its
   * field.
   */
  static YamlFile read(Path file) {
    return new YamlFile(file, false).parse();
  }

  /** A value that YAML would respell, such as 010 or no, stays the text that was typed. */
  static YamlFile readAsTyped(Path file) {
    return new YamlFile(file, true).parse();
  }

  /** An object, or a missing node for a file with nothing in it. */
  JsonNode tree() {
    return tree;
  }

  Places places() {
    return new Places(file.toString(), lines);
  }

  private YamlFile parse() {
    LoaderOptions options = new LoaderOptions();

    options.setMaxAliasesForCollections(MAX_ALIASES);
    try {
      String text = Files.readString(file);
      room = 2L * text.length() + MAX_ADDED;
      Iterator<Node> documents = new Yaml(options).composeAll(new StringReader(text)).iterator();
      tree = documents.hasNext() ? convert(documents.next(), "", 0) : MissingNode.getInstance();
      if (tree.isValueNode() || tree.isArray()) {
        throw badInput("%s must hold lines of 'option: value'.", file);
      }
      return this;
    } catch (MarkedYAMLException e) {
      throw invalid(e.getProblemMark());
    } catch (YAMLException e) {
      throw badInput(
          "%s is not valid YAML, or passes a limit: %,d aliases of lists and mappings, or %d"
              + " levels.",
          file, MAX_ALIASES, options.getNestingDepthLimit());
    } catch (IOException e) {
      throw badInput("%s cannot be read as UTF-8 text.", file);
    }
  }

  /** The parser's own message quotes the line, which may hold a password. */
  private TenonException invalid(@Nullable Mark place) {
    return badInput(
        "%s is not valid YAML%s.",
        file, place == null ? "" : " near line " + (place.getLine() + 1));
  }

  private JsonNode convert(Node node, String path, int depth) {
    room -= node instanceof ScalarNode scalar ? scalar.getValue().length() + 1 : 1;
    if (room < 0 || depth > MAX_DEPTH) {
      throw badInput(
          "%s has aliases that hold themselves, or add more than %,d characters; use fewer.",
          file, MAX_ADDED);
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = JsonNodeFactory.instance.objectNode();
      List<Node> merged = new ArrayList<>();
      for (NodeTuple field : mapping.getValue()) {
        if (field.getKeyNode().getTag().equals(Tag.MERGE)) {
          merged.addAll(
              field.getValueNode() instanceof SequenceNode several
                  ? several.getValue()
                  : List.of(field.getValueNode()));
          continue;
        }
        if (!(field.getKeyNode() instanceof ScalarNode key) || object.has(key.getValue())) {
          throw invalid(field.getKeyNode().getStartMark());
        }
        room -= key.getValue().length();
        object.set(
            key.getValue(),
            convert(field.getValueNode(), note(path, key.getValue(), key), depth + 1));
      }
      // The library can merge too, but never ends on a mapping that merges itself.
      for (Node base : merged) {
        if (!(convert(base, path, depth + 1) instanceof ObjectNode defaults)) {
          throw invalid(base.getStartMark());
        }
        defaults
            .properties()
            .forEach(field -> object.putIfAbsent(field.getKey(), field.getValue()));
      }
      return object;
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode list = JsonNodeFactory.instance.arrayNode();
      for (Node item : sequence.getValue()) {
        list.add(convert(item, note(path, Integer.toString(list.size()), item), depth + 1));
      }
      return list;
    }
    return scalar((ScalarNode) node, path);
  }

  /** Returns the path of a field or an item. */
  private String note(String outer, String name, Node node) {
    String path = outer.isEmpty() ? name : outer + "/" + name;
    lines.putIfAbsent(Names.plain(path), node.getStartMark().getLine() + 1);
    return path;
  }

  private JsonNode scalar(ScalarNode node, String path) {
    String text = node.getValue();
    // In a list, or as the spelling of a null, a word such as NULL can only be meant as text.
    if (node.getTag().equals(Tag.NULL)
        && (text.isEmpty() || !path.matches("(?is).*(/[0-9]+|nulls?)"))) {
      return JsonNodeFactory.instance.nullNode();
    }
    if (!node.isPlain() || node.getTag().equals(Tag.STR)) {
      return TextNode.valueOf(text);
    }
    try {
      JsonNode value = SCALARS.readTree(text);
      return asTyped && (value.isNull() || !value.asText().equals(text))
          ? TextNode.valueOf(text)
          : value;
    } catch (JacksonException e) {
      throw invalid(node.getStartMark());
    }
  }
}
