package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.tracker.cluster.Network;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a master or a worker serves HTTP. */
final class HttpOptions {
  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description =
          "A master's REST port (default: 8080), or where a worker serves blocks (default: any).")
  private @Nullable Integer port;

  @Option(
      names = "--http-host",
      paramLabel = "ADDRESS",
      description = "Where it listens; beyond loopback it needs a token (default: 127.0.0.1).")
  private String host = Network.LOOPBACK;

  @Mixin final TokenOptions tokens = new TokenOptions();

  @Option(
      names = "--https-keystore",
      paramLabel = "FILE",
      description = "Serve HTTPS with this PKCS#12 key and certificate.")
  private @Nullable Path keyStore;

  @Option(
      names = "--https-password",
      paramLabel = "PASSWORD",
      description = "That file's password; keep it in --config.")
  private String keyStorePassword = "";

  /** The token is any that callers must show, which allows it to listen beyond loopback. */
  Endpoint endpoint(int defaultPort, List<Path> roots, List<String> token) {
    return new Endpoint(
        host,
        requireNonNullElse(port, defaultPort),
        new Tokens(token.isEmpty() ? null : token.get(0), null),
        keyStore,
        keyStorePassword,
        roots);
  }
}
