package dev.tenon.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.spec.Names;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Gathers all that is wrong with a request, by field, so that one answer names it all. */
public final class Checks {
  private final Map<String, String> wrong = new LinkedHashMap<>();

  public Checks need(String field, boolean holds, String otherwise) {
    if (!holds) {
      wrong.putIfAbsent(field, otherwise);
    }
    return this;
  }

  /**
   * Notes what the check refuses as bad input. Its own fields are taken to lie under this one,
   * unless that is empty.
   */
  public Checks run(String field, Runnable check) {
    try {
      check.run();
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      need(field, !e.fields().isEmpty(), String.valueOf(e.getMessage()));
      e.fields()
          .forEach((inner, why) -> need(field.isEmpty() ? inner : field + "." + inner, false, why));
    }
    return this;
  }

  /** By field. */
  public Map<String, String> wrong() {
    return Collections.unmodifiableMap(wrong);
  }

  /** Throws if anything is wrong. */
  public void end() {
    if (!wrong.isEmpty()) {
      throw new TenonException(wrong);
    }
  }

  /**
   * Reads a JSON object as a record. An error names each field that is unknown, of another type, or
   * refused by the record.
   */
  public static <T> T read(Json given, Class<T> type) {
    return read(Json.of(Map.of()), given, type);
  }

  /** The same, for an object that is laid over defaults. */
  public static <T> T read(Json defaults, Json given, Class<T> type) {
    try {
      return defaults.with(given).as(type);
    } catch (TenonException first) {
      if (!type.isRecord() || !(given.as(JsonNode.class) instanceof ObjectNode fields)) {
        throw first;
      }
      Map<String, Type> known = new TreeMap<>();
      Stream.of(type.getRecordComponents())
          .forEach(part -> known.put(part.getName(), part.getGenericType()));
      Checks checks = new Checks();
      for (Map.Entry<String, JsonNode> field : fields.properties()) {
        Type wanted = known.get(field.getKey());
        if (wanted == null) {
          checks.need(field.getKey(), false, Names.unknown(field.getKey(), known.keySet()));
        }
        try {
          Json.parse(field.getValue().toString(), requireNonNullElse(wanted, JsonNode.class));
        } catch (TenonException e) {
          checks.need(
              field.getKey(),
              false,
              "'" + field.getKey() + "' must be " + describe(requireNonNull(wanted), e) + ".");
        }
      }
      ObjectNode rest = fields.remove(checks.wrong.keySet());
      checks.run("", () -> defaults.with(Json.of(rest)).as(type)).end();
      throw first;
    }
  }

  private static String describe(Type type, TenonException error) {
    if (!(type instanceof Class<?> plain)) {
      return type.getTypeName().startsWith(Map.class.getName()) ? "an object" : "a list";
    }
    if (plain.isEnum()) {
      return "one of " + Arrays.toString(plain.getEnumConstants());
    }
    return switch (plain.getSimpleName().toLowerCase(Locale.ROOT)) {
      case "int", "integer", "long" -> "a whole number";
      case "double", "bigdecimal" -> "a number";
      case "boolean" -> "true or false";
      case "string" -> "a text";
      default -> "otherwise (" + error.getMessage() + ")";
    };
  }
}
