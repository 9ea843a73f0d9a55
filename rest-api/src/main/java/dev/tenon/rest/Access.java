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

/** With a token, the API needs it. Without one, it refuses what a foreign web page could send. */
@PreMatching
final class Access implements ContainerRequestFilter {
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|::1|\\[::1]");
  private static final Set<String> OPEN = Set.of("healthz", "readyz");

  private final @Nullable String token;

  Access(@Nullable String token) {
    this.token = token;
  }

  static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if (token == null) {
      String host = String.valueOf(request.getHeaderString("Host"));
      String origin = request.getHeaderString("Origin");
      if (!isLoopback(host.replaceFirst(":\\d+$", ""))
          || (origin != null && !origin.equals("http://" + host))) {
        throw new TenonException(
            ErrorCode.FORBIDDEN,
            "A master with no token answers only to a loopback name, and to no other site's"
                + " pages.");
      }
    } else if (!OPEN.contains(request.getUriInfo().getPath())
        && !MessageDigest.isEqual(
            ("Bearer " + token).getBytes(UTF_8),
            String.valueOf(request.getHeaderString("Authorization")).getBytes(UTF_8))) {
      throw new TenonException(
          ErrorCode.FORBIDDEN, "This master needs its token; set TENON_TOKEN.");
    }
  }
}
