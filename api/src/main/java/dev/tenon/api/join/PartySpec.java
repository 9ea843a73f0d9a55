package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Trait.HARMLESS;
import static dev.tenon.api.spec.Option.Trait.PEER_EQUAL;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of a join with another party. */
@WithBuilder
public record PartySpec(
    @Option(
            help =
                "Show the follower every key of the leader, as Fedlearner, a source and several"
                    + " keys in turn need. Each Tenon in the join must pass it.")
        boolean shareKeys,
    @Option(traits = HARMLESS, help = "Send the other party no key. That is the default.")
        boolean isPrivate,
    @Option(
            min = 0,
            traits = HARMLESS,
            help = "Stop before anyone learns which keys are shared, if fewer are.")
        @Nullable Long minOverlap,
    @Option(
            min = 1,
            traits = HARMLESS,
            help = "In a private join, refuse a peer that has more distinct keys.")
        @Nullable Long maxPeerKeys,
    @Option(
            traits = HARMLESS,
            help = "Fail once the peer has been out of reach for this long. Default: never.")
        @Nullable Duration peerTimeout,
    @Option(value = NAME, help = "Which of the master's partners the peer is.")
        @Nullable String partner,
    @Option(
            value = NAME,
            label = "HOST:PORT",
            traits = HARMLESS,
            help = "Fedlearner's workers, by rank.")
        List<String> peerWorkers,
    @Option(
            value = NAME,
            label = "HOST",
            traits = HARMLESS,
            help = "The gRPC authority, for an ingress at the peer's address.")
        @Nullable String peerAuthority,
    @Option(
            value = NAME,
            label = "HOST",
            traits = HARMLESS,
            help =
                "The x-host headers by which it finds Fedlearner's master, and then each worker.")
        List<String> peerXHost,
    @Option(
            traits = PEER_EQUAL,
            help =
                "The start of the range of Fedlearner's data source. It filters nothing. Default:"
                    + " 0.")
        long startTime,
    @Option(traits = PEER_EQUAL, help = "The end of that range. Default: 0.") long endTime)
    implements Checked {
  private static final String HOST = "[A-Za-z0-9_][A-Za-z0-9._-]{0,252}(:[0-9]{1,5})?";
  public static final PartySpec USUAL = SpecReader.with(PartySpec.class);

  /** It starts from the defaults. */
  public static PartySpecBuilder builder() {
    return PartySpecBuilder.builder(USUAL);
  }

  static boolean isAddress(String text) {
    return text.matches("([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\\[[0-9a-fA-F:]+]):[1-9][0-9]{0,4}")
        && Integer.parseInt(text.substring(text.lastIndexOf(':') + 1)) <= 65_535;
  }

  @Override
  public void check(Checks checks) {
    checks
        .need(
            "shareKeys",
            !shareKeys || (!isPrivate && minOverlap == null && maxPeerKeys == null),
            "--private, --min-overlap and --max-peer-keys are for a private join; leave them or"
                + " --share-keys out.")
        .need(
            "peerTimeout",
            peerTimeout == null || !peerTimeout.isZero(),
            "--peer-timeout must be positive.")
        .need(
            "partner",
            partner == null || partner.matches("[\\w-]{1,100}"),
            "--partner takes up to 100 letters, digits, _ and -.")
        .need(
            "peerWorkers",
            peerWorkers.stream().allMatch(PartySpec::isAddress),
            "--peer-workers takes HOST:PORT.")
        .need(
            "peerAuthority",
            peerAuthority == null || peerAuthority.matches(HOST),
            "--peer-authority takes a host's name.")
        .need(
            "peerXHost",
            peerXHost.stream().allMatch(host -> host.matches(HOST)),
            "--peer-x-host takes the names of hosts.");
  }
}
