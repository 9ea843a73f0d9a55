package dev.tenon.engine.plan;

import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;

/**
 * What makes a pair. A follower's time lies from {@code before} ahead of the leader's to {@code
 * after} behind it, in microseconds.
 *
 * @param keys how many keys a row has to try in turn
 */
public record Rule(
    Joiner joiner, Duplicates duplicates, long before, long after, int keys, long maxKeyPairs) {
  /** Each row with the first row of its key. */
  public static final Rule FIRST_OF_KEY =
      new Rule(Joiner.EXACT, Duplicates.FIRST, 0, 0, 1, Long.MAX_VALUE);

  public enum Joiner {
    EXACT,
    SORT_RUN,
    STREAM,
    ATTRIBUTION
  }

  /**
   * Which of a leader row's eligible follower rows it pairs with, or that a repeated key is
   * refused.
   */
  public enum Duplicates {
    ALL,
    FIRST,
    LAST,
    ERROR
  }

  public Rule withOneKey() {
    return new Rule(joiner, duplicates, before, after, 1, maxKeyPairs);
  }

  public boolean timed() {
    return joiner == Joiner.STREAM || joiner == Joiner.ATTRIBUTION;
  }

  /** Attribution keeps every follower row. */
  public boolean picksOne() {
    return joiner != Joiner.ATTRIBUTION
        && (duplicates == Duplicates.FIRST || duplicates == Duplicates.LAST);
  }

  public boolean picksLast() {
    return picksOne() && duplicates == Duplicates.LAST;
  }

  /** Whether a key that repeats on both sides gives the product of its rows. */
  public boolean multiplies() {
    return joiner != Joiner.ATTRIBUTION && duplicates == Duplicates.ALL;
  }

  /** By how many microseconds a follower's time misses a leader's window; 0 if it lies inside. */
  public long outside(long leader, long follower) {
    return timed()
        ? Math.max(0, Math.max(follower - leader - after, leader - before - follower))
        : 0;
  }

  /**
   * Whether rows from these watermarks on can no longer change the partners of a leader row with
   * this time. Under attribution, a later leader row can take a follower row away.
   */
  public boolean settled(long leader, long leaderWatermark, long followerWatermark) {
    return leader + after < followerWatermark
        && (joiner != Joiner.ATTRIBUTION || leader + after + before < leaderWatermark);
  }

  /** Whether a row of either side with this time can matter to a leader row at or after another. */
  public boolean reaches(long time, long leader) {
    return time + before + after >= leader;
  }

  /** One of a row's keys, which is empty if the row lacks it. The view may be used to hold it. */
  public Slice key(Slice all, int number, Slice view) {
    if (keys == 1 || all.length == 0) {
      return all;
    }
    for (int part = 0, at = 0; part <= number; part++) {
      at = KeyParts.read(all, at, view);
    }
    return view;
  }
}
