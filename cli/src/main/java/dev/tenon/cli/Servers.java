package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.remote.HttpTransport;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** The masters' REST API. A call goes to each address in turn until one can answer it. */
final class Servers {
  static final String DEFAULT = "http://127.0.0.1:8080";
  private static final int CONNECT_MILLIS = 2000;
  private static final int READ_MILLIS = 15_000;

  private final List<String> urls;
  private final @Nullable String token = token();
  private int current;

  Servers(List<String> given) {
    urls = given.stream().map(HttpTransport::checked).toList();
  }

  static @Nullable String token() {
    String token = System.getenv("TENON_TOKEN");
    if (token != null && !token.matches("[!-~]*")) {
      throw badInput("TENON_TOKEN may hold only visible ASCII characters, with no spaces.");
    }
    return token == null || token.isEmpty() ? null : token;
  }

  /** A name as one segment of a path. */
  static String segment(String name) {
    return Limits.name("name", name);
  }

  <T> T get(String path, Class<T> type) {
    return call("GET", path, null).as(type);
  }

  /** The call must be safe to repeat. */
  <T> T post(String path, @Nullable Object body, Class<T> type) {
    return call("POST", path, Json.of(body)).as(type);
  }

  <T> List<T> list(String path, Class<T> type) {
    return Stream.of(Json.of(get(path, JsonNode.class).get("items")).as(Json[].class))
        .map(item -> item.as(type))
        .toList();
  }

  Json call(String method, String path, @Nullable Json body) {
    return call(method, path, body, "json", Servers::json);
  }

  private static Json json(InputStream in) throws IOException {
    return Json.parse(new String(in.readAllBytes(), UTF_8), Json.class);
  }

  /**
   * For an answer of the media type {@code application/KIND}. The reader may be called once for
   * each master.
   */
  <T> T call(
      String method,
      String path,
      @Nullable Json body,
      String kind,
      IOFunction<InputStream, T> reader) {
    for (int tried = 1; ; tried++) {
      try {
        return send(urls.get(current), method, path, body, kind, reader);
      } catch (TenonException e) {
        if (e.code() != ErrorCode.UNAVAILABLE) {
          throw e;
        }
        current = (current + 1) % urls.size();
        if (tried == urls.size()) {
          throw e;
        }
      }
    }
  }

  private <T> T send(
      String server,
      String method,
      String path,
      @Nullable Json body,
      String kind,
      IOFunction<InputStream, T> reader) {
    try {
      HttpURLConnection http =
          (HttpURLConnection) URI.create(server + "/api/v1/" + path).toURL().openConnection();
      http.setRequestMethod(method);
      http.setConnectTimeout(CONNECT_MILLIS);
      http.setReadTimeout(READ_MILLIS);
      http.setInstanceFollowRedirects(false);
      http.setRequestProperty("Accept", "application/" + kind);
      if (token != null) {
        http.setRequestProperty("Authorization", "Bearer " + token);
      }
      if (body != null) {
        http.setDoOutput(true);
        http.setRequestProperty("Content-Type", "application/json");
        try (OutputStream out = http.getOutputStream()) {
          out.write(body.toString().getBytes(UTF_8));
        }
      }
      int status = http.getResponseCode();
      if (!String.valueOf(http.getContentType()).contains(status < 300 ? kind : "problem+json")) {
        throw new TenonException(
            status < 500 ? ErrorCode.BAD_INPUT : ErrorCode.UNAVAILABLE,
            server
                + " answered with HTTP "
                + status
                + ", and not as a Tenon master; check --server.");
      }
      try (InputStream in = status < 300 ? http.getInputStream() : http.getErrorStream()) {
        if (status < 300) {
          return reader.apply(in);
        }
        JsonNode problem = json(in).as(JsonNode.class);
        throw new TenonException(
            ErrorCode.valueOf(problem.path("code").asText("FAILED")),
            problem.path("detail").asText());
      }
    } catch (IOException e) {
      throw new TenonException(
          ErrorCode.UNAVAILABLE,
          "No master answers at "
              + server
              + " ("
              + e.getMessage()
              + "); start 'tenon master', or check --server.",
          e);
    }
  }
}
