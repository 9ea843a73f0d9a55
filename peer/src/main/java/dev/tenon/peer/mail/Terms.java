package dev.tenon.peer.mail;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.PeerTerms;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a party's run tells the other before any key is sent.
 *
 * @param run empty for Fedlearner, which tells nothing
 * @param options by flag; each that both parties give must be equal
 */
public record Terms(String run, boolean grows, Map<String, String> options) {

  public static final String PARTITIONS = "--partitions";

  public boolean fromTenon() {
    return !run.isEmpty();
  }

  /** Whether the run is private. A job's spec does not tell, since it may resume a plain run. */
  public boolean hidesKeys() {
    return options.containsKey(PeerTerms.PRIVATE);
  }

  /** Whether the run is private by another version of the protocol than this Tenon speaks. */
  public boolean hasOtherVersion() {
    return hidesKeys() && !PeerTerms.PRIVATE_VERSION.equals(options.get(PeerTerms.PRIVATE));
  }

  /** Why the parties cannot join as this one keeps or shares its keys, or null if they can. */
  public @Nullable String privacyDifference(Side own, Terms peer) {
    if (hidesKeys() && !peer.fromTenon()) {
      return "the peer speaks only Fedlearner's protocol, which shows the follower every key of the"
          + " leader; pass --share-keys to allow that.";
    }
    if (hidesKeys() != peer.hidesKeys()) {
      Side sharing = hidesKeys() ? own.pick(Side.FOLLOWER, Side.LEADER) : own;
      return "the "
          + sharing.word()
          + " shares its keys, and the other party keeps them private; pass --share-keys on both"
          + " sides or on neither. An earlier Tenon shares them unless it is given --private.";
    }
    return peer.hasOtherVersion()
        ? String.format(
            "the peer's --private is %.80s, and this Tenon speaks only version 2 of that protocol,"
                + " in which no key crosses; upgrade the older one.",
            peer.options.get(PeerTerms.PRIVATE))
        : null;
  }

  public int partitions() {
    return Integer.parseInt(requireNonNull(options.get(PARTITIONS)));
  }

  /** Each other disagreement as a phrase. */
  public List<String> differences(Side own, Terms peer) {
    Map<String, String> leader = own.pick(options, peer.options);
    Map<String, String> follower = own.pick(peer.options, options);
    return Stream.concat(
            options.keySet().stream().filter(peer.options::containsKey),
            Stream.of(PeerTerms.BOUNDS))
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
