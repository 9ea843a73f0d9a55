package dev.tenon.worker;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.remote.Keyring;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the role of a caller at a worker's block port. The masters decide whenever they have
 * tokens, so a worker need hold none. While no master answers, an unknown caller gets an error.
 */
public final class BlockAccess implements Function<UnaryOperator<@Nullable String>, Tokens.Role> {
  private static final Duration REMEMBERED = Duration.ofSeconds(10);
  private static final int MAX_ANSWERS = 100;

  private final Endpoint endpoint;
  private final Dispatch masters;
  private final Supplier<Keyring> own;
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();

  private record Answer(Tokens.@Nullable Role role, long askedAt) {}

  /**
   * @param own the worker's tokens, which count only where the masters have none
   */
  public BlockAccess(Endpoint endpoint, Dispatch masters, Supplier<Keyring> own) {
    this.endpoint = endpoint;
    this.masters = masters;
    this.own = own;
  }

  @Override
  public Tokens.Role apply(UnaryOperator<@Nullable String> header) {
    Tokens.Role role = ask(Keyring.digest(header.apply("Authorization")));
    if (role != null) {
      return role;
    }
    Keyring keyring = own.get();
    return keyring.admin().isEmpty() && !Tokens.isLoopback(endpoint.host())
        ? Tokens.Role.NONE
        : keyring.roleOf(header);
  }

  private Tokens.@Nullable Role ask(String digest) {
    long now = System.nanoTime();
    Answer answer = answers.get(digest);
    if (answer == null || now - answer.askedAt() > REMEMBERED.toNanos()) {
      answer = new Answer(masters.roleOf(digest), now);
      if (answers.size() >= MAX_ANSWERS) {
        answers.clear();
      }
      answers.put(digest, answer);
    }
    return answer.role();
  }
}
