package dev.tenon.cli;

import dev.tenon.api.state.State;
import dev.tenon.peer.PeerPort;
import dev.tenon.peer.PeerSettings;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.SharedState;
import dev.tenon.tracker.service.Watches;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How the link to another party is secured. */
final class PeerOptions {
  @Option(
      names = "--peer-cert",
      order = 810,
      paramLabel = "FILE",
      description = "This party's certificate chain, as PEM, for mutual TLS.")
  private @Nullable Path certificate;

  @Option(
      names = "--peer-key",
      order = 811,
      paramLabel = "FILE",
      description = "Its private key, as PKCS#8 PEM.")
  private @Nullable Path key;

  @Option(
      names = "--peer-ca",
      order = 812,
      paramLabel = "FILE",
      description = "The certificates that the peer's must be signed by.")
  private @Nullable Path authority;

  @Option(
      names = "--peer-token",
      order = 813,
      paramLabel = "TOKEN",
      description =
          "A secret that both parties share; keep it in --config (default: TENON_PEER_TOKEN).")
  private @Nullable String token = System.getenv("TENON_PEER_TOKEN");

  @Option(
      names = "--insecure",
      order = 814,
      description = "Allow plain text to a peer beyond loopback.")
  private boolean insecure;

  PeerSettings settings(String listen) {
    return new PeerSettings(
        listen,
        certificate,
        key,
        authority,
        token == null || token.isEmpty() ? null : token,
        insecure);
  }

  boolean given() {
    return certificate != null || key != null || authority != null || insecure;
  }

  static PeerPort open(
      PeerSettings settings,
      Link link,
      List<Path> roots,
      BooleanSupplier leads,
      Resources resources) {
    // Netty reports a stranger's bad handshake there, with a stack trace.
    Logging.bridge();
    State state = new SharedState(link.cells(), resources.add(new Watches(link)));
    return resources.add(new PeerPort(settings, link.tracker(), state, roots, leads));
  }
}
