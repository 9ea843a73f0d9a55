package dev.tenon.api.spec;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.tenon.api.Span;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One option of a spec.
 *
 * @param name in camel case, as REST has it
 * @param flag without its dashes, as a YAML file has it
 * @param route the components that lead from the spec to the value
 */
public record Declared(
    String name, String flag, Kind kind, Option option, List<RecordComponent> route) {
  public enum Kind {
    TEXT,
    PATH,
    CHOICE,
    SWITCH,
    WHOLE,
    NUMBER,
    SIZE,
    SPAN,
    /** A list of texts, which a flag takes with commas. */
    NAMES,
    /** A list of texts that may hold commas, so their flag is repeated. */
    LINES,
    LINES_OF_NAMES,
    PAIRS,
    /** A record of options of its own. */
    OBJECT,
    /** Such records by name. */
    OBJECTS,
    /** A list of such records, each under the name of its class. */
    STEPS
  }

  static Declared of(RecordComponent part, Option option) {
    // A component cannot be called "private".
    String flag = Names.plain(part.getName()).replaceFirst("^is-", "");
    return new Declared(
        Names.camel(flag),
        option.flag().isEmpty() ? flag : option.flag(),
        kindOf(part, option.value(), option.choices().length > 0),
        option,
        List.of(part));
  }

  private static Kind kindOf(RecordComponent part, Option.Content content, boolean hasChoices) {
    Class<?> type = part.getType();
    if (type == List.class) {
      Class<?> item = itemOf(part);
      return item.isSealed()
          ? Kind.STEPS
          : item == List.class
              ? Kind.LINES_OF_NAMES
              : content == Option.Content.DATA ? Kind.LINES : Kind.NAMES;
    }
    if (type == Map.class) {
      return itemOf(part).isRecord() ? Kind.OBJECTS : Kind.PAIRS;
    }
    if (type == Duration.class || type == Span.class) {
      return Kind.SPAN;
    }
    if (type.isEnum() || hasChoices) {
      return Kind.CHOICE;
    }
    return switch (content) {
      case PATH, DIR -> Kind.PATH;
      case SIZE -> Kind.SIZE;
      default ->
          switch (type.getSimpleName().toLowerCase(Locale.ROOT)) {
            case "string" -> Kind.TEXT;
            case "boolean" -> Kind.SWITCH;
            case "double" -> Kind.NUMBER;
            case "int", "integer", "long" -> Kind.WHOLE;
            default -> Kind.OBJECT;
          };
    };
  }

  private static Class<?> itemOf(RecordComponent part) {
    if (!(part.getGenericType() instanceof ParameterizedType generic)) {
      return part.getType();
    }
    Type item = generic.getActualTypeArguments()[generic.getActualTypeArguments().length - 1];
    return (Class<?>) (item instanceof ParameterizedType inner ? inner.getRawType() : item);
  }

  /** The same option, as the holder of its group offers it. */
  Declared under(RecordComponent group, String prefix) {
    List<RecordComponent> longer = new ArrayList<>(route);
    longer.add(0, group);
    return prefix.isEmpty()
        ? new Declared(name, flag, kind, option, longer)
        : new Declared(Names.camel(prefix + "-" + name), prefix + "-" + flag, kind, option, longer);
  }

  Class<?> type() {
    return route.get(route.size() - 1).getType();
  }

  public boolean has(Option.Trait trait) {
    return List.of(option.traits()).contains(trait);
  }

  /** Whether it repeats another option under a prefix. */
  public boolean isTwin() {
    return route.size() > 1 && !route.get(0).getAnnotation(Group.class).prefix().isEmpty();
  }

  /**
   * The records that its value is made of, by the name that each has as a step. It is empty for a
   * plain value.
   */
  public Map<String, Options> inner() {
    Map<String, Options> inner = new LinkedHashMap<>();
    if (kind == Kind.OBJECT || kind == Kind.OBJECTS || kind == Kind.STEPS) {
      Class<?> item = itemOf(route.get(route.size() - 1));
      for (Class<?> type :
          item.isSealed() ? List.of(item.getPermittedSubclasses()) : List.<Class<?>>of(item)) {
        inner.put(Names.plain(type.getSimpleName()), Options.of(type));
      }
    }
    return inner;
  }

  /** As users type them. */
  public List<String> choices() {
    return type().isEnum()
        ? Stream.of(type().getEnumConstants())
            .map(choice -> Names.plain(choice.toString()))
            .toList()
        : List.of(option.choices());
  }

  /** What the help calls its value. */
  public String label() {
    return !option.label().isEmpty()
        ? option.label()
        : switch (kind) {
          case WHOLE, NUMBER -> "N";
          case SPAN -> "SPAN";
          case CHOICE -> "WHICH";
          default -> option.value() == Option.Content.DATA ? "VALUE" : option.value().name();
        };
  }

  /** With its choices and its default. */
  public String help() {
    return option.help()
        + (kind == Kind.CHOICE ? " It takes " + Names.either(choices()) + "." : "")
        + (kind == Kind.LINES || kind == Kind.LINES_OF_NAMES || kind == Kind.PAIRS
            ? " There can be several."
            : "")
        + (option.otherwise().isEmpty() ? "" : " Default: " + option.otherwise() + ".");
  }

  /** Its value where none is given. */
  public @Nullable Object usual() {
    return option.otherwise().isEmpty()
        ? blank()
        : OptionValues.read(this, TextNode.valueOf(option.otherwise()));
  }

  @Nullable Object blank() {
    if (type().isPrimitive()) {
      return Array.get(Array.newInstance(type(), 1), 0);
    }
    return has(Option.Trait.NULLABLE)
        ? null
        : type() == List.class ? List.of() : type() == Map.class ? Map.of() : null;
  }

  /** Its value in a spec. */
  public @Nullable Object in(Object spec) {
    Object value = spec;
    try {
      for (int at = 0; value != null && at < route.size(); at++) {
        value = route.get(at).getAccessor().invoke(value);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return value;
  }
}
