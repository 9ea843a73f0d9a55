package dev.tenon.tracker.state;

/**
 * What a transition returns. If the state is the very one that it was given, nothing is written.
 */
public record Change<S, R>(S state, R reply) {
  /** A change whose reply is the new state. */
  public static <S> Change<S, S> to(S state) {
    return new Change<>(state, state);
  }
}
