package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.engine.plan.Origin;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the peer port listens, and how both ends of the link know each other.
 *
 * @param certificate with {@code key} and each partner's authority, PEM files for mutual TLS; all
 *     or none
 * @param insecure whether plain text may leave loopback
 */
public record PeerSettings(
    String listen,
    @Nullable Path certificate,
    @Nullable Path key,
    List<Partner> partners,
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
    if ((certificate == null) != (key == null)
        || partners.stream().anyMatch(partner -> (key == null) != (partner.authority() == null))) {
      throw badInput(
          "Mutual TLS needs all of --peer-cert, --peer-key and --peer-ca, or a --partner-ca for"
              + " each partner.");
    }
    for (Path file :
        Stream.concat(Stream.of(certificate, key), partners.stream().map(Partner::authority))
            .filter(Objects::nonNull)
            .toList()) {
      if (!Files.isReadable(file)) {
        throw badInput("The PEM file %s cannot be read.", file);
      }
    }
    refusePlainText(listen, certificate == null && !insecure);
  }

  /** With one partner, which has no name. */
  public PeerSettings(
      String listen,
      @Nullable Path certificate,
      @Nullable Path key,
      @Nullable Path authority,
      @Nullable String token,
      boolean insecure) {
    this(listen, certificate, key, List.of(new Partner("", authority, token)), insecure);
  }

  /** The one that a join belongs to. */
  Partner partner(@Nullable String name) {
    List<String> named =
        partners.stream().map(Partner::name).filter(known -> !known.isEmpty()).toList();
    return partners.stream()
        .filter(partner -> partner.name().equals(requireNonNullElse(name, "")))
        .findFirst()
        .orElseThrow(
            () ->
                named.isEmpty()
                    ? badInput(
                        "This port has no partner '%s'; name it with --partner-ca or"
                            + " --partner-token, or leave --partner out.",
                        name)
                    : badInput("This join needs --partner with one of %s.", named));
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
    partner(peer.options().partner());
    Stream.concat(Stream.of(peer.address()), peer.workers().stream())
        .forEach(address -> refusePlainText(address, certificate == null && !insecure));
  }

  InetSocketAddress socket() {
    int colon = listen.lastIndexOf(':');
    return new InetSocketAddress(
        listen.substring(0, colon), Integer.parseInt(listen.substring(colon + 1)));
  }

  ServerCredentials asServer(PartnerCheck callers) throws IOException, GeneralSecurityException {
    return certificate == null
        ? InsecureServerCredentials.create()
        : TlsServerCredentials.newBuilder()
            .keyManager(certificate.toFile(), requireNonNull(key).toFile())
            .trustManager(callers.anyPartner())
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
            .build();
  }

  ChannelCredentials asClient(Partner partner) throws IOException {
    return certificate == null
        ? InsecureChannelCredentials.create()
        : TlsChannelCredentials.newBuilder()
            .keyManager(certificate.toFile(), requireNonNull(key).toFile())
            .trustManager(requireNonNull(partner.authority()).toFile())
            .build();
  }

  @Override
  public String toString() {
    return listen;
  }
}
