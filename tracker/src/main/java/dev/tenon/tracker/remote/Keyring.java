package dev.tenon.tracker.remote;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Tokens;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All tokens that a port accepts. It has several of a kind while one is being changed. */
public record Keyring(List<String> admin, List<String> reader, List<String> worker) {
  public Keyring {
    List<String> all = Stream.of(admin, reader, worker).flatMap(List::stream).toList();
    all.forEach(token -> new Tokens(token, null));
    if ((admin.isEmpty() && !all.isEmpty()) || Set.copyOf(all).size() < all.size()) {
      throw badInput("A read-only or worker token needs an admin token, and all must differ.");
    }
  }

  public static Keyring of(Tokens tokens) {
    return new Keyring(
        Stream.ofNullable(tokens.admin()).toList(),
        Stream.ofNullable(tokens.reader()).toList(),
        List.of());
  }

  /** As {@link Tokens#roleOf}. A worker has none. */
  public Tokens.Role roleOf(UnaryOperator<@Nullable String> header) {
    return admin.isEmpty()
        ? Tokens.NONE.roleOf(header)
        : shows(admin, header)
            ? Tokens.Role.ADMIN
            : shows(reader, header) ? Tokens.Role.READER : Tokens.Role.NONE;
  }

  /** What a worker tells the masters of a caller's header, so that no token crosses their link. */
  public static String digest(@Nullable String authorization) {
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance("SHA-256")
                  .digest(String.valueOf(authorization).getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** As {@link dev.tenon.tracker.lease.Dispatch#roleOf}. */
  public Tokens.@Nullable Role roleOfDigest(String digest) {
    return admin.isEmpty()
        ? null
        : has(admin, digest)
            ? Tokens.Role.ADMIN
            : has(reader, digest) ? Tokens.Role.READER : Tokens.Role.NONE;
  }

  private static boolean has(List<String> tokens, String digest) {
    return tokens.stream()
        .map(token -> digest("Bearer " + token).getBytes(UTF_8))
        .anyMatch(known -> MessageDigest.isEqual(known, digest.getBytes(UTF_8)));
  }

  public boolean isWorker(UnaryOperator<@Nullable String> header) {
    return shows(worker, header);
  }

  private static boolean shows(List<String> tokens, UnaryOperator<@Nullable String> header) {
    return tokens.stream()
        .anyMatch(token -> new Tokens(token, null).roleOf(header) == Tokens.Role.ADMIN);
  }

  @Override
  public String toString() {
    return "tokens";
  }
}
