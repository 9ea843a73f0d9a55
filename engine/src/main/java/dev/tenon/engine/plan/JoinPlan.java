package dev.tenon.engine.plan;

import dev.tenon.api.join.PartySpec;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A join: its inputs, the rule that matches them, and its output.
 *
 * @param inputs the leader first
 * @param observed of the follower's log
 * @param bounds the times of the leader rows that are kept; null for all
 * @param require conditions on the report
 * @param memory bytes per process; 0 for the worker's own budget
 */
public record JoinPlan(
    List<Input> inputs,
    Rule rule,
    Negatives negatives,
    Observed observed,
    @Nullable TimeSpan bounds,
    List<String> require,
    OutputPlan output,
    long memory) {
  /** Which share of the unmatched leader rows is kept. */
  public record Negatives(double rate, long seed) {
    /** A draw that depends on the seed and a row's place alone, so every attempt makes the same. */
    public boolean draws(int partition, long index) {
      return falls(mix(seed) + partition, index);
    }

    /**
     * A draw that does not depend on the other rows, so a run with narrower bounds makes the same.
     */
    public boolean draws(Slice key, long micros, Shape leader) {
      // The rows that an earlier sampling has kept would all be drawn again by the same hash.
      long hash = mix(mix(seed) + leader.lineage().samplings().size());
      for (int at = key.offset; at < key.offset + key.length; at++) {
        hash = mix(hash + key.array[at]);
      }
      return falls(hash, micros);
    }

    private boolean falls(long first, long second) {
      return (mix(mix(first) + second) >>> 11) * 0x1p-53 < rate;
    }

    private static long mix(long value) {
      long mixed = (value + 1) * 0x9e3779b97f4a7c15L;
      mixed = (mixed ^ mixed >>> 30) * 0xbf58476d1ce4e5b9L;
      mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
      return mixed ^ mixed >>> 31;
    }
  }

  public JoinPlan withSeed(long seed) {
    return new JoinPlan(
        inputs,
        rule,
        new Negatives(negatives.rate(), seed),
        observed,
        bounds,
        require,
        output,
        memory);
  }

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

  /** This party's options for the link; the usual ones where both sides are here. */
  public PartySpec link() {
    return peer().map(Origin.Peer::options).orElse(PartySpec.USUAL);
  }

  public boolean rewritesKeys() {
    return inputs.stream().anyMatch(input -> !input.isPeer() && !input.options().keyAs().isEmpty());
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
    return observed.span().equals(TimeSpan.ALL) || observed.span().covers(micros, rule);
  }

  /** Whether it writes negatives, which are only true if the follower's log has their window. */
  public boolean labels() {
    return rule.timed() && negatives.rate() > 0 && party() != Side.LEADER;
  }

  /** With the time at which the follower's log is known to end. */
  public JoinPlan ending(long end) {
    return new JoinPlan(
        inputs, rule, negatives, observed.until(end), bounds, require, output, memory);
  }

  /** Whether a leader row with this time lies within the bounds. */
  public boolean keeps(long micros) {
    return bounds == null || bounds.contains(micros);
  }

  public Composer.@Nullable Weight weight() {
    return output.weight() == null ? null : new Composer.Weight(output.weight(), negatives.rate());
  }
}
