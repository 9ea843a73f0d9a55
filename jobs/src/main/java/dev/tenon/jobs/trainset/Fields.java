package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.tenon.api.TenonException;
import dev.tenon.engine.steps.Places;
import dev.tenon.formats.input.ColumnNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One object of a build, whose fields are checked as they are taken. */
final class Fields {
  final String path;
  private final Places places;
  private final Map<String, JsonNode> given = new LinkedHashMap<>();

  /** Refuses any field but the known ones. */
  Fields(Places places, String path, JsonNode object, List<String> known) {
    this.places = places;
    this.path = path;
    if (!object.isObject()) {
      throw places.refusal(
          path,
          "Fields such as " + known.get(0) + " are needed here, each with a colon and its value.");
    }
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String name = Places.plain(field.getKey());
      if (!known.contains(name)) {
        throw refusal(
            name,
            String.format(
                "'%.80s' is not known here; %s",
                field.getKey(),
                ColumnNames.nearest(name, known)
                    .map(near -> "did you mean '" + near + "'?")
                    .orElse("the fields are " + String.join(", ", known) + ".")));
      }
      if (given.put(name, field.getValue()) != null) {
        throw refusal(name, "'" + name + "' is given twice.");
      }
    }
  }

  String pathOf(String name) {
    return path.isEmpty() ? name : path + "/" + name;
  }

  TenonException refusal(String name, String message) {
    return places.refusal(pathOf(name), message);
  }

  /** Those that have a value. */
  List<String> names() {
    return given.keySet().stream().filter(this::has).toList();
  }

  boolean has(String name) {
    return !node(name).isNull();
  }

  JsonNode node(String name) {
    return given.getOrDefault(name, NullNode.getInstance());
  }

  JsonNode needed(String name) {
    if (!has(name)) {
      throw refusal(name, "'" + name + "' is missing.");
    }
    return node(name);
  }

  Fields object(String name, List<String> known) {
    return new Fields(places, pathOf(name), needed(name), known);
  }

  String text(String name) {
    if (!needed(name).isValueNode() || node(name).asText().isEmpty()) {
      throw refusal(name, "'" + name + "' takes one value.");
    }
    return node(name).asText();
  }

  @Nullable String optional(String name) {
    return has(name) ? text(name) : null;
  }

  /** The function may refuse the text as bad input. */
  <T> T parsed(String name, T otherwise, Function<String, T> parse) {
    String text = optional(name);
    return text == null ? otherwise : places.at(pathOf(name), () -> parse.apply(text));
  }

  /** One value stands for a list of it. */
  List<String> list(String name) {
    List<String> items = new ArrayList<>();
    for (JsonNode item :
        node(name).isArray() ? node(name) : has(name) ? List.of(node(name)) : List.<JsonNode>of()) {
      if (!item.isValueNode()) {
        throw refusal(name, "'" + name + "' takes a value, or a list such as [a, b].");
      }
      items.add(item.asText());
    }
    return items;
  }

  boolean flag(String name, boolean otherwise) {
    if (has(name) && !node(name).asText().matches("(?i)true|false")) {
      throw refusal(name, "'" + name + "' takes true or false.");
    }
    return has(name) ? Boolean.parseBoolean(node(name).asText()) : otherwise;
  }

  long whole(String name, long otherwise, long least, long most) {
    JsonNode value = node(name);
    if (has(name)
        && !(value.isIntegralNumber()
            && value.canConvertToLong()
            && value.asLong() >= least
            && value.asLong() <= most)) {
      throw refusal(
          name,
          String.format(
              Locale.ROOT, "'%s' takes a whole number from %,d to %,d.", name, least, most));
    }
    return has(name) ? value.asLong() : otherwise;
  }

  <T extends Enum<T>> T choice(String name, T otherwise, List<T> choices) {
    return parsed(
        name,
        otherwise,
        text ->
            choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(
                    () ->
                        badInput(
                            "'%s' takes one of %s.",
                            name, choices.toString().toLowerCase(Locale.ROOT))));
  }
}
