package dev.tenon.join.match;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.records.Slice;
import java.time.Duration;

/**
 * What makes a pair. A follower's time lies from {@code before} ahead of the leader's to {@code
 * after} behind it, in microseconds.
 *
 * @param keys how many keys a row has to try in turn
 */
public record Rule(
    JoinSpec.Joiner joiner,
    JoinSpec.Duplicates duplicates,
    long before,
    long after,
    int keys,
    long maxKeyPairs) {
  /** Each row with the first row of its key. */
  public static final Rule FIRST_OF_KEY =
      new Rule(JoinSpec.Joiner.EXACT, JoinSpec.Duplicates.FIRST, 0, 0, 1, Long.MAX_VALUE);

  public static Rule of(JoinSpec spec) {
    boolean attribution = spec.joiner() == JoinSpec.Joiner.ATTRIBUTION;
    long window =
        requireNonNullElse(spec.window(), Duration.ofHours(attribution ? 7 * 24 : 1).toMillis())
            * 1000;
    return new Rule(
        spec.joiner(),
        attribution ? JoinSpec.Duplicates.ALL : spec.duplicates(),
        attribution ? spec.early() * 1000 : window,
        window,
        1 + spec.orKeys().size(),
        spec.maxKeyPairs());
  }

  public boolean timed() {
    return joiner.timed();
  }

  public boolean picksOne() {
    return duplicates == JoinSpec.Duplicates.FIRST || duplicates == JoinSpec.Duplicates.LAST;
  }

  /** One of a row's keys, which is empty if the row lacks it. The view may be used to hold it. */
  public Slice key(Slice all, int number, Slice view) {
    if (keys == 1) {
      return all;
    }
    for (int part = 0, at = 0; part <= number; part++) {
      at = KeyParts.read(all, at, view);
    }
    return view;
  }
}
