package dev.tenon.api.join;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tenon.api.Checks;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The options of a join with another party. Each field is the command line's option of that name,
 * and may be null for its default. In JSON these fields can also stand among the {@link JoinSpec}'s
 * own.
 *
 * @param isPrivate {@code private} in JSON. A join is private without it too, unless it shares its
 *     keys.
 * @param shareKeys makes the join a plain one, in which the follower is sent the leader's keys
 * @param peerTimeout in milliseconds
 * @param peerXHost for the peer's master, and then for its workers by rank
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record PartySpec(
    @JsonProperty("private") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean isPrivate,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean shareKeys,
    @Nullable Long minOverlap,
    @Nullable Long maxPeerKeys,
    @Nullable Long peerTimeout,
    @Nullable String partner,
    @Nullable String peerAuthority,
    List<String> peerXHost) {
  private static final Pattern HOST =
      Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._-]{0,252}(:[0-9]{1,5})?");
  public static final PartySpec USUAL =
      new PartySpec(false, false, null, null, null, null, null, List.of());

  public PartySpec {
    peerXHost = requireNonNullElse(peerXHost, List.of());
    new Checks()
        .need(
            "shareKeys",
            !shareKeys || (!isPrivate && minOverlap == null && maxPeerKeys == null),
            "--private, --min-overlap and --max-peer-keys are for a private join; leave them or"
                + " --share-keys out.")
        .need(
            "minOverlap",
            minOverlap == null || minOverlap >= 0,
            "--min-overlap cannot be negative.")
        .need(
            "maxPeerKeys",
            maxPeerKeys == null || maxPeerKeys > 0,
            "--max-peer-keys must be positive.")
        .need(
            "peerTimeout",
            peerTimeout == null || peerTimeout > 0,
            "--peer-timeout must be positive.")
        .need(
            "partner",
            partner == null || partner.matches("[\\w-]{1,100}"),
            "--partner takes up to 100 letters, digits, _ and -.")
        .need(
            "peerAuthority",
            peerAuthority == null || HOST.matcher(peerAuthority).matches(),
            "--peer-authority takes a host's name.")
        .need(
            "peerXHost",
            peerXHost.stream().allMatch(host -> host != null && HOST.matcher(host).matches()),
            "--peer-x-host takes the names of hosts.")
        .end();
    peerXHost = List.copyOf(peerXHost);
  }
}
