package dev.tenon.formats.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.protobuf.ByteString;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.AbstractMap;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cells as they pass between formats, and their text.
 *
 * <p>A value is null, a {@code Boolean}, a {@code Long}, a {@code BigDecimal} (for larger integers
 * too), a {@code Float}, a {@code Double}, a {@link Numeral}, a {@code String}, an {@link Untyped},
 * a {@code ByteString}, a {@code LocalDate}, a {@code LocalTime}, a {@code LocalDateTime}, an
 * {@code Instant}, a {@code List}, a {@code Map} for a struct, {@link Entries} for a map, or a
 * {@link JsonText}.
 */
public final class Values {
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  /** A map's keys and values, in their order. */
  public record Entries(List<@Nullable Object> keys, List<@Nullable Object> values) {}

  /** The value of a column of any JSON. */
  public record JsonText(String json) {}

  private Values() {}

  /** Blank for no value, and JSON for what is nested or for bytes that are no text. */
  public static String text(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    // These are the most common, and asking whether they implement an interface is slow.
    if (value instanceof String || value instanceof Untyped || value instanceof Long) {
      return value.toString();
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof Temporal && Infinities.sign(value) != 0) {
      return Infinities.sign(value) > 0 ? "infinity" : "-infinity";
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof ByteString bytes) {
      return bytes.isValidUtf8() ? bytes.toStringUtf8() : json(value);
    }
    return isNested(value) ? json(value) : value.toString();
  }

  public static boolean isNested(Object value) {
    return value instanceof List
        || value instanceof Map
        || value instanceof Entries
        || value instanceof JsonText;
  }

  /** A value as it is matched. Null for a float and for what is nested, which cannot be. */
  public static @Nullable Slice key(@Nullable Object value, Bytes into) {
    if (value instanceof ByteString bytes) {
      return into.clear().put(bytes);
    }
    if (value instanceof BigDecimal decimal) {
      return into.clear().put(decimal.stripTrailingZeros().toPlainString().getBytes(UTF_8));
    }
    return value != null
            && (isNested(value) || (value instanceof Number && !(value instanceof Long)))
        ? null
        : into.clear().put(text(value).getBytes(UTF_8));
  }

  /** The field of this name or, for {@code a.b}, that field of a struct. */
  public static @Nullable Object find(Map<?, ?> fields, String path) {
    Map.Entry<?, ?> found = entry(fields, path);
    return found == null ? null : found.getValue();
  }

  /** A copy in which the field that {@link #find} gives, if there is one, has another value. */
  public static Map<String, @Nullable Object> replace(
      Map<?, ?> fields, String path, @Nullable Object value) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    fields.forEach(
        (name, old) ->
            copy.put(
                name.toString(),
                name.equals(path)
                    ? value
                    : old instanceof Map<?, ?> inner && path.startsWith(name + ".")
                        ? replace(inner, path.substring(name.toString().length() + 1), value)
                        : old));
    return copy;
  }

  /** Whether the field is there, be it null. */
  public static boolean has(Map<?, ?> fields, String path) {
    return entry(fields, path) != null;
  }

  private static Map.@Nullable Entry<?, ?> entry(Map<?, ?> fields, String path) {
    if (fields.containsKey(path)) {
      return new AbstractMap.SimpleEntry<>(path, fields.get(path));
    }
    for (int dot = path.indexOf('.'); dot > 0; dot = path.indexOf('.', dot + 1)) {
      if (fields.get(path.substring(0, dot)) instanceof Map<?, ?> inner) {
        return entry(inner, path.substring(dot + 1));
      }
    }
    return null;
  }

  /**
   * Numbers keep their digits. One that is not finite is a text, and bytes that are no text are
   * {@code {"base64": ...}}.
   */
  public static String json(@Nullable Object value) {
    StringBuilder out = new StringBuilder();
    appendJson(value, false, out);
    return out.toString();
  }

  /**
   * As {@link #json}, but NaN and Infinity have no quotes, so that they are read back as numbers.
   */
  public static String jsonWithNan(@Nullable Object value) {
    StringBuilder out = new StringBuilder();
    appendJson(value, true, out);
    return out.toString();
  }

  private static void appendJson(@Nullable Object value, boolean bareNan, StringBuilder out) {
    if (value == null || value instanceof Boolean || value instanceof Long) {
      out.append(value);
    } else if (value instanceof Number number) {
      appendNumber(number, bareNan, out);
    } else if (value instanceof List<?> list) {
      out.append('[');
      for (int at = 0; at < list.size(); at++) {
        appendJson(list.get(at), bareNan, out.append(at == 0 ? "" : ","));
      }
      out.append(']');
    } else if (value instanceof Map<?, ?> struct) {
      appendObject(struct.keySet().iterator(), struct.values().iterator(), bareNan, out);
    } else if (value instanceof Entries map) {
      appendObject(map.keys().iterator(), map.values().iterator(), bareNan, out);
    } else if (value instanceof JsonText text) {
      out.append(text.json());
    } else if (value instanceof ByteString bytes && !bytes.isValidUtf8()) {
      appendJson(
          Map.of("base64", Base64.getEncoder().encodeToString(bytes.toByteArray())), bareNan, out);
    } else {
      JsonStringEncoder.getInstance().quoteAsString(text(value), out.append('"'));
      out.append('"');
    }
  }

  private static void appendNumber(Number number, boolean bareNan, StringBuilder out) {
    String text = text(number);
    if (JSON_NUMBER.matcher(text).matches() || (bareNan && NOT_FINITE.contains(text))) {
      out.append(text);
    } else if (Double.isFinite(number.doubleValue())) {
      out.append(new BigDecimal(text));
    } else {
      appendJson(text, bareNan, out);
    }
  }

  private static void appendObject(
      Iterator<?> keys, Iterator<?> values, boolean bareNan, StringBuilder out) {
    out.append('{');
    while (keys.hasNext()) {
      appendJson(text(keys.next()), bareNan, out);
      appendJson(values.next(), bareNan, out.append(':'));
      out.append(keys.hasNext() ? "," : "");
    }
    out.append('}');
  }
}
