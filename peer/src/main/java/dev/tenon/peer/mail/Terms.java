package dev.tenon.peer.mail;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.join.state.PeerTerms;
import dev.tenon.join.plan.Side;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What a party's run tells the other before any key is sent.
 *
 * @param run empty for Fedlearner, which tells nothing
 * @param options by flag; each that both parties give must be equal
 */
public record Terms(String run, boolean grows, Map<String, String> options) {

  public static final String PARTITIONS = "--partitions";

  private static final List<String> BOTH_OR_NEITHER = List.of(PeerTerms.PRIVATE, PeerTerms.BOUNDS);

  public boolean fromTenon() {
    return !run.isEmpty();
  }

  public int partitions() {
    return Integer.parseInt(requireNonNull(options.get(PARTITIONS)));
  }

  /** Each disagreement as a phrase. */
  public List<String> differences(Side own, Terms peer) {
    Map<String, String> leader = own.pick(options, peer.options);
    Map<String, String> follower = own.pick(peer.options, options);
    return Stream.concat(
            options.keySet().stream().filter(peer.options::containsKey), BOTH_OR_NEITHER.stream())
        .distinct()
        .sorted()
        .filter(option -> !Objects.equals(leader.get(option), follower.get(option)))
        .map(
            option ->
                String.format(
                    "%s is %.80s at the leader and %.80s at the follower",
                    option,
                    leader.getOrDefault(option, "not given"),
                    follower.getOrDefault(option, "not given")))
        .toList();
  }
}
