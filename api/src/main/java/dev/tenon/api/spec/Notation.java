package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Span;
import dev.tenon.api.join.JoinInput;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * How a spec is written in its normal form, which has each option under one name, and none that is
 * blank.
 */
public enum Notation {
  /** As in {@code "outFormat": "CSV"}. */
  REST,
  /** As in {@code "out-format": "csv"}. */
  FILE;

  public String of(Declared option) {
    return this == REST ? option.name() : option.flag();
  }

  public ObjectNode write(Object spec) {
    Options options = Options.of(spec.getClass());
    for (Declared option : options.withheld) {
      if (!Objects.equals(option.in(spec), option.usual()) && option.in(spec) != null) {
        throw badInput(
            "%s is not taken from %s here.",
            option.name(),
            option.route().get(option.route().size() - 1).getDeclaringRecord().getSimpleName());
      }
    }
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    for (Declared option : options.all()) {
      Object value = option.in(spec);
      if (value != null
          && !(value.equals(option.blank()) && option.option().otherwise().isEmpty())) {
        fields.set(of(option), json(value));
      }
    }
    return fields;
  }

  /** Of one option's value. */
  public JsonNode json(Object value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value instanceof List<?> list) {
      ArrayNode items = nodes.arrayNode();
      for (Object item : list) {
        items.add(
            item instanceof Record
                ? nodes.objectNode().set(Names.plain(item.getClass().getSimpleName()), write(item))
                : json(item));
      }
      return items;
    }
    if (value instanceof Map<?, ?> map) {
      ObjectNode fields = nodes.objectNode();
      // The order of a history's columns counts, and that of texts by name does not.
      (map.values().stream().allMatch(String.class::isInstance) ? new TreeMap<>(map) : map)
          .forEach((name, one) -> fields.set(name.toString(), json(one)));
      return fields;
    }
    if (value instanceof Record && !(value instanceof Span) && !(value instanceof JoinInput)) {
      return write(value);
    }
    if (value instanceof Duration span) {
      return nodes.numberNode(span.toMillis());
    }
    if (value instanceof Double real) {
      return nodes.numberNode(real);
    }
    if (value instanceof Number whole) {
      return nodes.numberNode(whole.longValue());
    }
    if (value instanceof Boolean truth) {
      return nodes.booleanNode(truth);
    }
    return nodes.textNode(
        value instanceof Enum<?> && this == FILE
            ? Names.plain(value.toString())
            : value.toString());
  }
}
