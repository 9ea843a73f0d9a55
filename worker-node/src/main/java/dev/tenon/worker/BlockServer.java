package dev.tenon.worker;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.tenon.api.Endpoint;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tokens;
import dev.tenon.formats.block.BlockName;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code GET /blocks?path=FILE} to readers that cannot reach the storage: blocks' data files
 * inside the roots, and nothing else.
 */
public final class BlockServer implements AutoCloseable {
  private static final Pattern RANGE =
      Pattern.compile("bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))");
  private static final int THREADS = 32;
  private static final int BUFFER_BYTES = 256 << 10;

  static {
    // Or each small answer waits 40 ms, and a caller that stalls keeps its thread for ever.
    Map.of("nodelay", "true", "maxReqTime", "10", "maxRspTime", "600")
        .forEach(
            (name, value) ->
                System.getProperties().putIfAbsent("sun.net.httpserver." + name, value));
  }

  private final Endpoint endpoint;
  private final Storage storage;
  private final Function<UnaryOperator<@Nullable String>, Tokens.Role> roles;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  /** Listens at once. */
  public BlockServer(Endpoint endpoint) {
    this(endpoint, endpoint.tokens()::roleOf);
  }

  /** The function gives a caller's role by its headers, in place of the endpoint's tokens. */
  public BlockServer(
      Endpoint endpoint, Function<UnaryOperator<@Nullable String>, Tokens.Role> roles) {
    this.endpoint = endpoint;
    this.roles = roles;
    storage = new Storage(endpoint.roots());
    try {
      server =
          endpoint.keyStore() == null
              ? HttpServer.create()
              : secure(endpoint.keyStore(), endpoint.keyStorePassword().toCharArray());
      server.bind(new InetSocketAddress(endpoint.host(), endpoint.port()), 0);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw endpoint.cannotListen(e);
    }
    server.createContext("/blocks", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer secure(Path keyStore, char[] password)
      throws IOException, GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(keyStore.toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    return server;
  }

  public String url() {
    return endpoint.url(server.getAddress().getPort());
  }

  private void answer(HttpExchange http) throws IOException {
    try (http) {
      http.getResponseHeaders().add("X-Content-Type-Options", "nosniff");
      try {
        send(http, fileOf(http));
      } catch (TenonException | IllegalArgumentException e) {
        byte[] text = String.valueOf(e.getMessage()).getBytes(UTF_8);
        http.getResponseHeaders().add("Content-Type", "text/plain; charset=utf-8");
        http.sendResponseHeaders(
            (e instanceof TenonException coded ? coded.code() : ErrorCode.BAD_INPUT).httpStatus(),
            text.length);
        http.getResponseBody().write(text);
      }
    }
  }

  private Path fileOf(HttpExchange http) {
    Tokens.Role role = roles.apply(http.getRequestHeaders()::getFirst);
    if (role != Tokens.Role.ADMIN) {
      throw new TenonException(
          role == Tokens.Role.NONE ? ErrorCode.UNAUTHORIZED : ErrorCode.FORBIDDEN,
          "A worker serves blocks only for the admin token; set TENON_TOKEN.");
    }
    String query = requireNonNullElse(http.getRequestURI().getRawQuery(), "");
    if (!http.getRequestMethod().equals("GET") || !query.startsWith("path=")) {
      throw badInput("Ask with GET /blocks?path=FILE.");
    }
    Path file = Path.of(URLDecoder.decode(query.substring("path=".length()), UTF_8));
    String name = String.valueOf(file.getFileName());
    if (BlockName.isMeta(name) || BlockName.of(name).isEmpty()) {
      throw new TenonException(
          ErrorCode.FORBIDDEN, "A worker serves only the data files of blocks.");
    }
    if (!storage.exists(file)) {
      throw new TenonException(ErrorCode.NOT_FOUND, file + " does not exist.");
    }
    return file;
  }

  /** A range of any other form is ignored, as HTTP allows. */
  private void send(HttpExchange http, Path file) throws IOException {
    long size = storage.describe(file).size();
    Matcher range =
        RANGE.matcher(requireNonNullElse(http.getRequestHeaders().getFirst("Range"), ""));
    boolean part = range.matches();
    long first =
        !part
            ? 0
            : range.group(3) == null
                ? Long.parseLong(range.group(1))
                : Math.max(0, size - Long.parseLong(range.group(3)));
    long end =
        !part || range.group(3) != null || range.group(2).isEmpty()
            ? size
            : Math.min(size, Long.parseLong(range.group(2)) + 1);
    http.getResponseHeaders().add("Accept-Ranges", "bytes");
    if (part) {
      http.getResponseHeaders()
          .add(
              "Content-Range",
              "bytes " + (first < end ? first + "-" + (end - 1) : "*") + "/" + size);
    }
    if (first >= end) {
      http.sendResponseHeaders(part ? 416 : 200, -1);
      return;
    }
    try (InputStream in = storage.read(file, first)) {
      http.getResponseHeaders().add("Content-Type", "application/octet-stream");
      http.sendResponseHeaders(part ? 206 : 200, end - first);
      IOUtils.copyLarge(in, http.getResponseBody(), 0, end - first, new byte[BUFFER_BYTES]);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
