package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a master or a worker serves HTTP, and for whom.
 *
 * @param port 0 for any free one
 * @param keyStore PKCS#12, for HTTPS
 * @param roots the folders that a request's paths must lie in
 */
public record Endpoint(
    String host,
    int port,
    Tokens tokens,
    @Nullable Path keyStore,
    String keyStorePassword,
    List<Path> roots) {
  public Endpoint {
    tokens.checkBinding(host, port);
  }

  public static Endpoint loopback(int port, Tokens tokens, List<Path> roots) {
    return new Endpoint("127.0.0.1", port, tokens, null, "", roots);
  }

  public String url(int boundPort) {
    return (keyStore == null ? "http://" : "https://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + boundPort;
  }

  public TenonException cannotListen(Exception error) {
    return badInput(
        "Cannot listen on %s (%s); if that port is taken, choose another with --http-port%s.",
        this,
        requireNonNullElse(error.getCause(), error).getMessage(),
        keyStore == null ? "" : ", or check --https-keystore and its password");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
