package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tenon.api.Limits;
import dev.tenon.api.Span;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinInput;
import java.math.BigDecimal;
import java.text.NumberFormat;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads one option's value, as JSON has it or as a user has typed it. */
final class OptionValues {
  private OptionValues() {}

  /** A refusal names the option by its flag. */
  static Object read(Declared option, JsonNode given) {
    return switch (option.kind()) {
      case NAMES, LINES -> texts(option, given);
      case LINES_OF_NAMES ->
          items(given)
              .map(
                  key ->
                      key.isTextual()
                          ? Stream.of(key.asText().split(",", -1))
                              .map(name -> item(option, TextNode.valueOf(name)))
                              .toList()
                          : texts(option, key))
              .toList();
      case PAIRS -> pairs(option, given);
      default -> {
        if (!given.isValueNode() || given.asText().isEmpty()) {
          throw takes(
              option,
              option.kind() == Declared.Kind.PATH
                  ? "a path"
                  : given.isArray() ? "one value, and no list" : "one value");
        }
        yield one(option, given);
      }
    };
  }

  private static TenonException takes(Declared option, String what) {
    return badInput("--%s takes %s.", option.flag(), what);
  }

  private static Object one(Declared option, JsonNode given) {
    String text = given.asText();
    return switch (option.kind()) {
      case SWITCH ->
          switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw takes(option, "true or false");
          };
      case CHOICE -> {
        int number = option.choices().indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
        if (number < 0) {
          throw takes(option, Names.either(option.choices()));
        }
        yield option.type().isEnum()
            ? option.type().getEnumConstants()[number]
            : option.choices().get(number);
      }
      case WHOLE, NUMBER -> number(option, text.replace("_", ""));
      case SIZE ->
          number(
              option,
              given.isNumber()
                  ? text
                  : Long.toString(named(option, () -> Quantities.bytes(text.replace("_", "")))));
      case SPAN -> {
        // Only a program sends a number, and it means milliseconds.
        boolean bare = given.isIntegralNumber() && option.type() == Duration.class;
        Span span =
            option.choices().contains(text)
                ? Span.ALL
                : named(option, () -> Span.of(bare ? text + "ms" : text));
        yield option.type() == Span.class ? span : Duration.ofMillis(span.usualMicros() / 1000);
      }
      case PATH -> {
        if (!Limits.isPath(text)) {
          throw takes(option, "a path");
        }
        yield option.type() == String.class ? text : JoinInput.of(text);
      }
      default -> item(option, given);
    };
  }

  private static <T> T named(Declared option, Supplier<T> parse) {
    try {
      return parse.get();
    } catch (TenonException e) {
      String why = String.valueOf(e.getMessage());
      throw badInput("For --%s, %s%s", option.flag(), why, why.endsWith(".") ? "" : ".");
    }
  }

  private static Number number(Declared option, String text) {
    double least = option.option().min();
    double most = option.option().max();
    try {
      BigDecimal number = new BigDecimal(text);
      double real = number.doubleValue();
      if (real >= least && real <= most && Double.isFinite(real)) {
        if (option.kind() == Declared.Kind.NUMBER) {
          return real;
        }
        return option.type() == int.class || option.type() == Integer.class
            ? (Number) Integer.valueOf(text)
            : (Number) Long.valueOf(text);
      }
    } catch (NumberFormatException e) {
      // The refusal below says what is wanted.
    }
    NumberFormat form = NumberFormat.getInstance(Locale.ROOT);
    throw takes(
        option,
        (option.kind() == Declared.Kind.NUMBER ? "a number" : "a whole number")
            + (Double.isFinite(most)
                ? " from " + form.format(least) + " to " + form.format(most)
                : Double.isFinite(least) ? " of at least " + form.format(least) : ""));
  }

  /** One value stands for a list of it. */
  private static Stream<JsonNode> items(JsonNode given) {
    return given.isArray() ? given.valueStream() : Stream.of(given);
  }

  private static List<String> texts(Declared option, JsonNode given) {
    return items(given).map(item -> item(option, item)).toList();
  }

  private static String item(Declared option, JsonNode given) {
    // YAML reads a bare null among the spellings of null as no value at all.
    if (!given.isValueNode() || (given.isNull() && option.kind() != Declared.Kind.LINES)) {
      throw takes(option, "a value, or a list such as [a, b]");
    }
    String text = given.asText();
    if (option.option().value() == Option.Content.COLUMN && text.isBlank()) {
      throw takes(option, "the name of a column");
    }
    if (option.option().value() == Option.Content.ZONE
        && !(text.equals("UTC")
            || ZoneId.getAvailableZoneIds().contains(text)
            || text.matches("Z|[-+](0\\d|1[0-7]):[0-5]\\d"))) {
      throw takes(option, "a name such as Europe/Berlin, or an offset such as +08:00");
    }
    return text;
  }

  private static Map<String, String> pairs(Declared option, JsonNode given) {
    if (!given.isObject() || !given.valueStream().allMatch(JsonNode::isTextual)) {
      throw takes(option, "columns with their types, as in {price: double}");
    }
    return given
        .propertyStream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, pair -> pair.getValue().asText()));
  }
}
