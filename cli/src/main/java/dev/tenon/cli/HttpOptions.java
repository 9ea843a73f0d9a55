package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.tracker.cluster.Network;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "The admin token; keep it in --config (default: TENON_TOKEN).")
  private @Nullable String token;

  @Option(
      names = "--read-token",
      paramLabel = "TOKEN",
      description = "A token that can only look (default: TENON_READ_TOKEN).")
  private @Nullable String readToken = System.getenv("TENON_READ_TOKEN");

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

  Endpoint endpoint(int defaultPort, List<Path> roots) {
    return new Endpoint(
        host,
        requireNonNullElse(port, defaultPort),
        new Tokens(
            token != null ? token : Servers.token(),
            readToken == null || readToken.isEmpty() ? null : readToken),
        keyStore,
        keyStorePassword,
        roots);
  }
}
