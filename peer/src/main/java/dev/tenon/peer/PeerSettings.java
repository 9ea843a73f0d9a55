package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.join.plan.Origin;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the peer port listens, and how both ends of the link know each other.
 *
 * @param certificate with {@code key} and {@code authority}, PEM files for mutual TLS; all three or
 *     none
 * @param insecure whether plain text may leave loopback
 */
public record PeerSettings(
    String listen,
    @Nullable Path certificate,
    @Nullable Path key,
    @Nullable Path authority,
    @Nullable String token,
    boolean insecure) {
  private static final Pattern ADDRESS = Pattern.compile("(.+):([0-9]{1,5})");
  private static final Pattern LOOPBACK =
      Pattern.compile("(localhost|127(\\.\\d{1,3}){3}|\\[::1]):\\d+");

  public PeerSettings {
    Matcher form = ADDRESS.matcher(listen);
    if (!form.matches() || Integer.parseInt(form.group(2)) > 65_535) {
      throw badInput(
          "'%s' is no address for the peer port; write HOST:PORT, such as 127.0.0.1:50051.",
          listen);
    }
    if ((certificate == null) != (key == null) || (key == null) != (authority == null)) {
      throw badInput("Mutual TLS needs all of --peer-cert, --peer-key and --peer-ca.");
    }
    if (token != null && !token.matches("[!-~]+")) {
      throw badInput("The peer token may hold only visible ASCII characters, with no spaces.");
    }
    refusePlainText(listen, certificate == null && !insecure);
  }

  private static void refusePlainText(String address, boolean loopbackOnly) {
    if (loopbackOnly && !LOOPBACK.matcher(address).matches()) {
      throw badInput(
          "Keys would cross %s in plain text; give --peer-cert, --peer-key and --peer-ca, or pass"
              + " --insecure.",
          address);
    }
  }

  /** Refuses a join whose peer these settings may not call. */
  public void check(Origin.Peer peer) {
    Stream.concat(Stream.of(peer.address()), peer.workers().stream())
        .forEach(address -> refusePlainText(address, certificate == null && !insecure));
  }

  InetSocketAddress socket() {
    int colon = listen.lastIndexOf(':');
    return new InetSocketAddress(
        listen.substring(0, colon), Integer.parseInt(listen.substring(colon + 1)));
  }

  ServerCredentials asServer() throws IOException {
    return certificate == null
        ? InsecureServerCredentials.create()
        : TlsServerCredentials.newBuilder()
            .keyManager(certificate.toFile(), requireNonNull(key).toFile())
            .trustManager(requireNonNull(authority).toFile())
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
            .build();
  }

  ChannelCredentials asClient() throws IOException {
    return certificate == null
        ? InsecureChannelCredentials.create()
        : TlsChannelCredentials.newBuilder()
            .keyManager(certificate.toFile(), requireNonNull(key).toFile())
            .trustManager(requireNonNull(authority).toFile())
            .build();
  }

  @Override
  public String toString() {
    return listen;
  }
}
