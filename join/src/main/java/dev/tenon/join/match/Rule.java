package dev.tenon.join.match;

import dev.tenon.api.join.JoinSpec;

/** What makes a pair. */
public record Rule(JoinSpec.Duplicates duplicates) {
  public static Rule of(JoinSpec spec) {
    return new Rule(spec.duplicates());
  }

  boolean picksOne() {
    return duplicates == JoinSpec.Duplicates.FIRST || duplicates == JoinSpec.Duplicates.LAST;
  }
}
