package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import java.io.IOException;
import java.io.InputStream;

/** Reads request bodies, up to a limit. */
final class Bodies {
  private static final int MAX_BYTES = 1 << 20;

  private Bodies() {}

  static <T> T read(InputStream body, Class<T> type) throws IOException {
    byte[] bytes = body.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw badInput("A request's body has at most 1 MiB.");
    }
    T value = Json.parse(new String(bytes, UTF_8), type);
    if (value == null) {
      throw badInput("The body must be a JSON object.");
    }
    return value;
  }
}
