package dev.tenon.records.rows;

import dev.tenon.api.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cells as they pass between formats: a text, a {@code Long}, a {@code Float}, a list of those, or
 * null for none. Bytes that are no text are a map with the key {@code base64}.
 */
public final class Values {
  private Values() {}

  /** Blank for no value, and JSON for a list or for bytes that are no text. */
  public static String text(@Nullable Object value) {
    if (value == null || (value instanceof List<?> list && list.isEmpty())) {
      return "";
    }
    return value instanceof String || value instanceof Number
        ? value.toString()
        : Json.of(value).toString();
  }
}
