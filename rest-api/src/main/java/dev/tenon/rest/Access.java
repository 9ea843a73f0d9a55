package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import java.security.MessageDigest;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** With tokens, the API needs one. Without, it refuses what a foreign web page could send. */
@PreMatching
final class Access implements ContainerRequestFilter {
  /** The request's property that holds its role. */
  static final String ROLE = "tenon.role";

  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|::1|\\[::1]");

  /** What tells nothing of the cluster's work. */
  private static final Pattern OPEN =
      Pattern.compile("|healthz|readyz|openapi\\.json|api/v1/access|assets/[a-z-]+\\.[a-z]+");

  enum Role {
    NONE,
    READER,
    ADMIN
  }

  private final RestServer.Settings settings;

  Access(RestServer.Settings settings) {
    this.settings = settings;
  }

  static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public void filter(ContainerRequestContext request) {
    Role role = roleOf(request);
    request.setProperty(ROLE, role);
    if (role == Role.NONE && !OPEN.matcher(request.getUriInfo().getPath(false)).matches()) {
      throw new TenonException(
          ErrorCode.UNAUTHORIZED, "This master needs its token; set TENON_TOKEN.");
    }
    if (role == Role.READER && !Set.of("GET", "HEAD").contains(request.getMethod())) {
      throw new TenonException(
          ErrorCode.FORBIDDEN, "This token can only read; use the admin token.");
    }
  }

  private Role roleOf(ContainerRequestContext request) {
    if (settings.token() != null) {
      byte[] given = String.valueOf(request.getHeaderString("Authorization")).getBytes(UTF_8);
      boolean admin = presents(given, settings.token());
      boolean reader = presents(given, settings.readToken());
      return admin ? Role.ADMIN : reader ? Role.READER : Role.NONE;
    }
    String host = String.valueOf(request.getHeaderString("Host"));
    String origin = request.getHeaderString("Origin");
    if (!isLoopback(host.replaceFirst(":\\d+$", ""))
        || (origin != null && !origin.equals(settings.scheme() + "://" + host))) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          "A master with no token answers only to a loopback name, and to no other site's pages.");
    }
    return Role.ADMIN;
  }

  private static boolean presents(byte[] header, @Nullable String token) {
    return token != null && MessageDigest.isEqual(header, ("Bearer " + token).getBytes(UTF_8));
  }
}
