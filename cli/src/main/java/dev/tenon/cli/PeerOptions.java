package dev.tenon.cli;

import dev.tenon.api.state.State;
import dev.tenon.peer.Partner;
import dev.tenon.peer.PeerPort;
import dev.tenon.peer.PeerSettings;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.SharedState;
import dev.tenon.tracker.shared.Watches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
      description =
          "Beyond loopback, allow plain text to a peer, and a master's cluster port with no"
              + " secret.")
  boolean insecure;

  @Option(
      names = "--partner-ca",
      order = 815,
      paramLabel = "NAME=FILE",
      description = "As --peer-ca, for one of several partners; repeatable.")
  private Map<String, Path> authorities = new TreeMap<>();

  @Option(
      names = "--partner-token",
      order = 816,
      paramLabel = "NAME=TOKEN",
      description = "As --peer-token, likewise.")
  private Map<String, String> tokens = new TreeMap<>();

  PeerSettings settings(String listen) {
    List<Partner> partners = new ArrayList<>();
    Stream.concat(authorities.keySet().stream(), tokens.keySet().stream())
        .distinct()
        .forEach(name -> partners.add(new Partner(name, authorities.get(name), tokens.get(name))));
    String shared = token == null || token.isEmpty() ? null : token;
    if (partners.isEmpty() || authority != null || shared != null) {
      partners.add(new Partner("", authority, shared));
    }
    return new PeerSettings(listen, certificate, key, partners, insecure);
  }

  boolean given() {
    return certificate != null
        || key != null
        || authority != null
        || insecure
        || !authorities.isEmpty()
        || !tokens.isEmpty();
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
