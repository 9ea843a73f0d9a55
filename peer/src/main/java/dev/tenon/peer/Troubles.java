package dev.tenon.peer;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.netty.handler.ssl.NotSslRecordException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.function.Predicate;
import javax.net.ssl.SSLException;

/** Says why a call to the peer has failed, and what to mend. */
final class Troubles {
  private Troubles() {}

  static boolean isSilent(StatusRuntimeException error) {
    return error.getStatus().getCode() == Status.Code.UNAVAILABLE
        || error.getStatus().getCode() == Status.Code.DEADLINE_EXCEEDED;
  }

  /** It follows "the peer, which". */
  static String describe(StatusRuntimeException error, boolean secure) {
    List<Throwable> causes = Throwables.getCausalChain(error);
    Predicate<Class<?>> caused = kind -> causes.stream().anyMatch(kind::isInstance);
    Throwable root = Throwables.getRootCause(error);
    String detail = root == error ? error.getStatus().getDescription() : root.getMessage();
    if (caused.test(NotSslRecordException.class)) {
      return "speaks no TLS; give both parties certificates, or neither";
    }
    if (caused.test(CertificateException.class)) {
      return "fails TLS: its certificate does not fit this party's --peer-ca and --peer ("
          + detail
          + ")";
    }
    if (caused.test(SSLException.class)) {
      return "fails TLS: it refuses this party's certificate; check its --peer-ca (" + detail + ")";
    }
    if (caused.test(ConnectException.class)) {
      return "does not take connections: it has not started, or listens elsewhere";
    }
    if (caused.test(UnknownHostException.class)) {
      return "has a name that does not resolve";
    }
    return switch (error.getStatus().getCode()) {
      case DEADLINE_EXCEEDED -> "is silent";
      case UNAUTHENTICATED -> "refuses this party: " + detail;
      case UNAVAILABLE ->
          "cannot be reached: "
              + detail
              + (secure ? "; it may refuse this party's certificate" : "; it may want TLS");
      default -> "answers: " + detail;
    };
  }
}
