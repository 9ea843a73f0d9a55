package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tokens;
import dev.tenon.tracker.remote.HttpTransport;
import dev.tenon.tracker.remote.Keyring;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Lets a request through as far as its token allows. */
@PreMatching
final class Access implements ContainerRequestFilter {
  /** The request's property that holds its role. */
  static final String ROLE = "tenon.role";

  /** What tells nothing of the cluster's work. */
  private static final Pattern OPEN =
      Pattern.compile("|healthz|readyz|openapi\\.json|api/v1/access|assets/[a-z-]+\\.[a-z]+");

  /** The property of a request that has a worker's token. */
  static final String WORKER = "tenon.worker";

  private final Supplier<Keyring> keyring;

  Access(Supplier<Keyring> keyring) {
    this.keyring = keyring;
  }

  static boolean isReader(ContainerRequestContext request) {
    return request.getProperty(ROLE) == Tokens.Role.READER;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    Keyring tokens = keyring.get();
    Tokens.Role role = tokens.roleOf(request::getHeaderString);
    request.setProperty(ROLE, role);
    String path = request.getUriInfo().getPath(false);
    boolean link = path.equals(HttpTransport.CALLS) || path.equals(HttpTransport.SIGNALS);
    if (tokens.isWorker(request::getHeaderString) && !OPEN.matcher(path).matches()) {
      if (!link) {
        throw LinkResource.onlyForTasks();
      }
      request.setProperty(WORKER, true);
    } else if (role == Tokens.Role.NONE && link) {
      throw new TenonException(
          ErrorCode.UNAUTHORIZED,
          request.getHeaderString("Authorization") == null
              ? "This master needs a token; set TENON_WORKER_TOKEN for a worker, or TENON_TOKEN for"
                  + " a client."
              : "This master does not know the token; check TENON_WORKER_TOKEN for a worker, or"
                  + " TENON_TOKEN for a client.");
    } else if (role == Tokens.Role.NONE && !OPEN.matcher(path).matches()) {
      throw new TenonException(
          ErrorCode.UNAUTHORIZED, "This master needs its token; set TENON_TOKEN.");
    }
    if (role == Tokens.Role.READER && !Set.of("GET", "HEAD").contains(request.getMethod())) {
      throw new TenonException(
          ErrorCode.FORBIDDEN, "This token can only read; use the admin token.");
    }
  }
}
