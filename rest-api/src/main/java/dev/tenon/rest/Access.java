package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tokens;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import java.util.Set;
import java.util.regex.Pattern;

/** Lets a request through as far as its token allows. */
@PreMatching
final class Access implements ContainerRequestFilter {
  /** The request's property that holds its role. */
  static final String ROLE = "tenon.role";

  /** What tells nothing of the cluster's work. */
  private static final Pattern OPEN =
      Pattern.compile("|healthz|readyz|openapi\\.json|api/v1/access|assets/[a-z-]+\\.[a-z]+");

  private final Tokens tokens;

  Access(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    Tokens.Role role = tokens.roleOf(request::getHeaderString);
    request.setProperty(ROLE, role);
    if (role == Tokens.Role.NONE && !OPEN.matcher(request.getUriInfo().getPath(false)).matches()) {
      throw new TenonException(
          ErrorCode.UNAUTHORIZED, "This master needs its token; set TENON_TOKEN.");
    }
    if (role == Tokens.Role.READER && !Set.of("GET", "HEAD").contains(request.getMethod())) {
      throw new TenonException(
          ErrorCode.FORBIDDEN, "This token can only read; use the admin token.");
    }
  }
}
