package dev.tenon.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.api.trainset.BuildSpec;
import java.util.List;
import java.util.stream.Collectors;

/** The JSON Schema of a spec, from its declarations. */
public final class SpecSchema {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private final Notation notation;

  private SpecSchema(Notation notation) {
    this.notation = notation;
  }

  /**
   * For editors. It has the names with dashes, and does not ask for {@code out}, which a flag can
   * give.
   */
  public static ObjectNode ofBuildFile() {
    ObjectNode schema =
        NODES
            .objectNode()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "A file of tenon build");
    schema.setAll(new SpecSchema(Notation.FILE).object(Options.of(BuildSpec.class)));
    schema.putArray("required").add("leader").add("add");
    return schema;
  }

  /** Of the normal form, with only the keywords that OpenAPI 3.0 has. */
  static ObjectNode ofNormalForm(Options options) {
    return new SpecSchema(Notation.REST).object(options);
  }

  private static ObjectNode type(String name) {
    return NODES.objectNode().put("type", name);
  }

  private ObjectNode object(Options options) {
    ObjectNode schema = type("object").put("additionalProperties", false);
    for (Declared option : options.all()) {
      ObjectNode field = value(option).put("description", option.help());
      if (!option.option().otherwise().isEmpty()) {
        field.set("default", notation.json(requireNonNull(option.usual())));
      }
      schema.withObjectProperty("properties").set(notation.of(option), field);
      if (option.has(Option.Trait.REQUIRED)) {
        schema.withArrayProperty("required").add(notation.of(option));
      }
    }
    return schema;
  }

  private ObjectNode value(Declared option) {
    boolean typed = notation == Notation.FILE;
    return switch (option.kind()) {
      case TEXT, PATH -> text();
      case SWITCH -> type("boolean");
      case CHOICE ->
          type("string")
              .set(
                  "enum", notation.json(typed ? option.choices() : SpecField.of(option).choices()));
      case WHOLE -> bounded(type("integer"), option.option());
      case NUMBER -> bounded(type("number"), option.option());
      case SIZE ->
          typed
              ? either(
                  type("integer"),
                  type("string").put("pattern", "^[0-9.]+ ?[kmgtKMGT]?([iI]?[bB])?$"))
              : type("integer");
      case SPAN ->
          typed
              ? either(
                  NODES.objectNode().put("const", 0),
                  type("string")
                      .put(
                          "pattern",
                          "^(0|[0-9.]+ ?(m|[mM][sSoO]|[shdwySHDWY])"
                              + option.choices().stream()
                                  .map(word -> "|" + word)
                                  .collect(Collectors.joining())
                              + ")$"))
              : type("integer");
      case NAMES, LINES -> list(text());
      case LINES_OF_NAMES -> list(list(text()));
      case PAIRS -> type("object").set("additionalProperties", type("string"));
      case OBJECT -> object(option.inner().values().iterator().next());
      case OBJECTS ->
          type("object")
              .put("minProperties", 1)
              .set("additionalProperties", object(option.inner().values().iterator().next()));
      case STEPS -> {
        ObjectNode step =
            type("object")
                .put("additionalProperties", false)
                .put("minProperties", 1)
                .put("maxProperties", 1);
        option
            .inner()
            .forEach((name, kind) -> step.withObjectProperty("properties").set(name, object(kind)));
        yield type("array")
            .put("minItems", 1)
            .put("maxItems", (int) option.option().max())
            .set("items", step);
      }
    };
  }

  /** YAML takes a name such as 2024 for a number. */
  private ObjectNode text() {
    return notation == Notation.FILE
        ? NODES.objectNode().set("type", notation.json(List.of("string", "number", "boolean")))
        : type("string");
  }

  private ObjectNode list(ObjectNode item) {
    ObjectNode list = type("array").set("items", item);
    return notation == Notation.FILE ? either(item, list) : list;
  }

  private static ObjectNode either(ObjectNode one, ObjectNode other) {
    return NODES.objectNode().set("anyOf", NODES.arrayNode().add(one).add(other));
  }

  private static ObjectNode bounded(ObjectNode number, Option option) {
    if (Double.isFinite(option.min())) {
      number.put("minimum", (long) option.min());
    }
    return Double.isFinite(option.max()) ? number.put("maximum", (long) option.max()) : number;
  }
}
