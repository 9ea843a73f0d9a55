package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import java.nio.file.Path;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * Another organisation, and what it proves itself with.
 *
 * @param name empty for the one that a join has if it names none
 * @param authority a PEM file of the certificates that its own must be signed by
 */
public record Partner(String name, @Nullable Path authority, @Nullable String token) {
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  public Partner {
    if (token != null && !token.matches("[!-~]+")) {
      throw badInput("The peer token may hold only visible ASCII characters, with no spaces.");
    }
  }

  /** The token is the same both ways. */
  Metadata headers() {
    Metadata headers = new Metadata();
    if (token != null) {
      headers.put(HEADER, "Bearer " + token);
    }
    return headers;
  }

  boolean hasTokenIn(Metadata headers) {
    return token == null
        || MessageDigest.isEqual(
            ("Bearer " + token).getBytes(UTF_8),
            String.valueOf(headers.get(HEADER)).getBytes(UTF_8));
  }

  /** With no token. */
  @Override
  public String toString() {
    return name.isEmpty() ? "the unnamed partner" : name;
  }
}
