package dev.tenon.join.plan;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A join: its inputs, the rule that matches them, and its output.
 *
 * @param inputs the leader first
 * @param observed null if the follower's log is taken to cover all time
 * @param memory bytes per process; 0 for the worker's own budget
 */
public record JoinPlan(
    List<Input> inputs,
    Rule rule,
    Negatives negatives,
    @Nullable TimeSpan observed,
    OutputPlan output,
    long memory) {
  /** Which share of the unmatched leader rows is kept. */
  public record Negatives(double rate, long seed) {}

  public Input input(Side side) {
    return inputs.get(side.pick(0, 1));
  }

  public InputOptions options(Side side) {
    return input(side).options();
  }

  /** This party's side, or null where both are here. */
  public @Nullable Side party() {
    return input(Side.LEADER).isPeer()
        ? Side.FOLLOWER
        : input(Side.FOLLOWER).isPeer() ? Side.LEADER : null;
  }

  public Optional<Origin.Peer> peer() {
    return inputs.stream()
        .map(Input::origin)
        .filter(Origin.Peer.class::isInstance)
        .map(Origin.Peer.class::cast)
        .findFirst();
  }

  /** Whether the output's records carry the mark of a match. */
  public boolean marked() {
    return negatives.rate() > 0 || rule.timed();
  }

  /**
   * Whether a leader row that takes no part still spends an index. The peer's protocol has no gaps.
   */
  public boolean leavesGaps() {
    return party() != Side.LEADER;
  }

  /** The name of the output's mark, or null where it has none. */
  public @Nullable String mark() {
    return marked() ? output.mark() : null;
  }

  public List<String> stats() {
    return options(Side.FOLLOWER).stats();
  }

  /** Whether the follower's log covers the window of a leader row with this time. */
  public boolean observes(long micros) {
    return observed == null || observed.covers(micros, rule);
  }
}
