package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Finds which partner a call comes from, by its certificate and its token, and refuses all others.
 */
final class PartnerCheck implements ServerInterceptor {
  private static final Context.Key<String> CALLER = Context.key("partner");

  private final List<Partner> partners;
  private final Map<Partner, List<Certificate>> authorities = new HashMap<>();
  private final Map<Partner, X509TrustManager> trust = new HashMap<>();

  PartnerCheck(List<Partner> partners) throws IOException, GeneralSecurityException {
    this.partners = partners;
    for (Partner partner : partners) {
      List<Certificate> own = List.of();
      if (partner.authority() != null) {
        try (InputStream in = Files.newInputStream(partner.authority())) {
          own = List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
        }
        trust.put(partner, trusting(own));
      }
      for (Map.Entry<Partner, List<Certificate>> other : authorities.entrySet()) {
        String token = other.getKey().token();
        if ((own.isEmpty() || !Collections.disjoint(own, other.getValue()))
            && (token == null || partner.token() == null || token.equals(partner.token()))) {
          throw badInput(
              "%s could speak for %s; give each a token or a certificate of its own.",
              partner, other.getKey());
        }
      }
      authorities.put(partner, own);
    }
  }

  private static X509TrustManager trusting(List<Certificate> certificates)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate certificate : certificates) {
      store.setCertificateEntry("ca-" + store.size(), certificate);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }

  /** For the handshake, which comes before any token. */
  X509TrustManager anyPartner() throws IOException, GeneralSecurityException {
    return trusting(authorities.values().stream().flatMap(List::stream).toList());
  }

  /** The name of the partner whose call this thread serves. */
  static String caller() {
    return requireNonNull(CALLER.get());
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    SSLSession session = call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
    List<Partner> proven =
        partners.stream()
            .filter(partner -> partner.hasTokenIn(headers) && signs(partner, session))
            .toList();
    if (proven.size() == 1) {
      return Contexts.interceptCall(
          Context.current().withValue(CALLER, proven.get(0).name()), call, headers, next);
    }
    call.close(
        Status.UNAUTHENTICATED.withDescription(
            proven.isEmpty()
                ? "the peer token is missing or differs"
                : "the certificate fits several of its partners"),
        new Metadata());
    return new ServerCall.Listener<>() {};
  }

  /** With one partner, the handshake has shown it. */
  private boolean signs(Partner partner, @Nullable SSLSession session) {
    X509TrustManager own = trust.get(partner);
    if (own == null || partners.size() == 1) {
      return true;
    }
    try {
      own.checkClientTrusted(
          Stream.of(requireNonNull(session).getPeerCertificates())
              .map(X509Certificate.class::cast)
              .toArray(X509Certificate[]::new),
          "UNKNOWN");
      return true;
    } catch (CertificateException | SSLPeerUnverifiedException e) {
      return false;
    }
  }
}
