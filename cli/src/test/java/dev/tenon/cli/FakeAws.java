package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tenon.api.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What SeaweedFS cannot be: a bucket with any keys that ignores conditions, the token service, and
 * the metadata address.
 */
final class FakeAws implements AutoCloseable {
  final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

  /** Each request's host, path and authorization. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  /** The status with which the token service refuses, or 0. */
  volatile int tokenRefusal;

  /** Whether each listing starts with a page that is empty. */
  volatile boolean emptyPages;

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  FakeAws() throws IOException {
    server.createContext(
        "/",
        http -> {
          try (http) {
            answer(http);
          }
        });
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  String url() {
    return "http://127.0.0.1:" + port();
  }

  private void answer(HttpExchange http) throws IOException {
    String path =
        URLDecoder.decode(http.getRequestURI().toString().replaceFirst("\\?.*", ""), UTF_8);
    requests.add(
        http.getRequestHeaders().getFirst("Host")
            + path
            + " "
            + http.getRequestHeaders().getFirst("Authorization"));
    byte[] body = http.getRequestBody().readAllBytes();
    String key = path.replaceFirst("^(/bucket)?/?", "");
    Map<String, String> query =
        Stream.of(requireNonNullElse(http.getRequestURI().getRawQuery(), "").split("&", -1))
            .map(pair -> (pair + "=").split("=", -1))
            .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
    if (tokenRefusal != 0 && new String(body, UTF_8).startsWith("Action=")) {
      String code = tokenRefusal == 400 ? "Throttling" : "Refused";
      send(
          http,
          tokenRefusal,
          ("<ErrorResponse><Error><Code>" + code + "</Code></Error></ErrorResponse>")
              .getBytes(UTF_8));
    } else if (emptyPages
        && query.containsKey("list-type")
        && !query.containsKey("continuation-token")) {
      send(
          http,
          200,
          "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken></ListBucketResult>"
              .getBytes(UTF_8));
    } else if (new String(body, UTF_8).startsWith("Action=")) {
      String action = new String(body, UTF_8).replaceFirst("(?s)Action=(\\w+).*", "$1");
      send(
          http,
          200,
          "<XResponse><XResult><Credentials><AccessKeyId>X</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials><AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/r/s</Arn></AssumedRoleUser></XResult></XResponse>"
              .replace("XRes", action + "Res")
              .replace(">X<", ">" + action + "<")
              .getBytes(UTF_8));
    } else if (path.startsWith("/sso")) {
      send(
          http,
          200,
          Json.of(
                  Map.of(
                      "roleCredentials",
                      Map.of(
                          "accessKeyId",
                          "SignedIn",
                          "secretAccessKey",
                          "s",
                          "sessionToken",
                          "t",
                          "expiration",
                          32_000_000_000_000L)))
              .toString()
              .getBytes(UTF_8));
    } else if (query.containsKey("list-type")) {
      send(
          http,
          200,
          list(query.getOrDefault("prefix", ""), query.containsKey("delimiter")).getBytes(UTF_8));
    } else if (http.getRequestMethod().equals("PUT") || http.getRequestMethod().equals("DELETE")) {
      objects.compute(key, (same, old) -> http.getRequestMethod().equals("PUT") ? body : null);
      send(http, 200, new byte[0]);
    } else {
      http.getResponseHeaders().add("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
      send(http, objects.containsKey(key) ? 200 : 404, objects.getOrDefault(key, new byte[0]));
    }
  }

  private String list(String prefix, boolean byFolder) {
    return objects.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .map(
            key ->
                byFolder && key.indexOf('/', prefix.length()) >= 0
                    ? "<CommonPrefixes><Prefix>"
                        + key.substring(0, key.indexOf('/', prefix.length()) + 1)
                        + "</Prefix></CommonPrefixes>"
                    : "<Contents><Key>"
                        + key
                        + "</Key><Size>"
                        + objects.get(key).length
                        + "</Size><LastModified>2024-01-01T00:00:00Z</LastModified></Contents>")
        .distinct()
        .collect(Collectors.joining("", "<ListBucketResult>", "</ListBucketResult>"));
  }

  private static void send(HttpExchange http, int status, byte[] body) throws IOException {
    boolean head = http.getRequestMethod().equals("HEAD");
    if (head) {
      http.getResponseHeaders().add("Content-Length", Integer.toString(body.length));
    }
    http.sendResponseHeaders(status, head || body.length == 0 ? -1 : body.length);
    if (!head && body.length > 0) {
      http.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
