package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may call a master's or a worker's HTTP port.
 *
 * @param admin null on loopback only, where every local caller is an admin
 * @param reader lets a caller see states and counts, but no data, and change nothing
 */
public record Tokens(@Nullable String admin, @Nullable String reader) {
  public static final Tokens NONE = new Tokens(null, null);
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|::1|\\[::1]");

  public enum Role {
    NONE,
    READER,
    ADMIN
  }

  public Tokens {
    if (reader != null && (admin == null || admin.equals(reader))) {
      throw badInput("A read-only token needs an admin token that differs from it.");
    }
    if (Stream.of(admin, reader).anyMatch(given -> given != null && !given.matches("[!-~]+"))) {
      throw badInput("A token may hold only visible ASCII characters, with no spaces.");
    }
  }

  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  /** Refuses to listen where these tokens are not enough. */
  public void checkBinding(String host, int port) {
    if (port < 0 || port > 65_535) {
      throw badInput("A port lies between 0 and 65535.");
    }
    if (admin == null && !isLoopback(host)) {
      throw badInput(
          "Serving HTTP on %s needs a token; set TENON_TOKEN, here and for the commands that call"
              + " it.",
          host);
    }
  }

  /**
   * A request's role by its headers. With no token, what a foreign web page could send is refused.
   */
  public Role roleOf(UnaryOperator<@Nullable String> header) {
    if (admin != null) {
      byte[] given = String.valueOf(header.apply("Authorization")).getBytes(UTF_8);
      boolean administers = presents(given, admin);
      boolean reads = presents(given, reader);
      return administers ? Role.ADMIN : reads ? Role.READER : Role.NONE;
    }
    String host = String.valueOf(header.apply("Host"));
    String origin = header.apply("Origin");
    if (!isLoopback(host.replaceFirst(":\\d+$", ""))
        || (origin != null && !origin.replaceFirst("^https?://", "").equals(host))) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          "With no token, Tenon answers only to a loopback name, and to no other site's pages.");
    }
    return Role.ADMIN;
  }

  private static boolean presents(byte[] header, @Nullable String token) {
    return token != null && MessageDigest.isEqual(header, ("Bearer " + token).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "tokens";
  }
}
