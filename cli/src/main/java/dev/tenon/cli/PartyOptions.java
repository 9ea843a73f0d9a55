package dev.tenon.cli;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options of a join with another party. As in {@link JoinOptions}, each field is the spec's.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class PartyOptions {
  @Option(
      names = "--share-keys",
      order = 829,
      description =
          "Show the follower every key of the leader, as Fedlearner, a source and --or-key need."
              + " Each Tenon in the join must pass it.")
  boolean shareKeys;

  @Option(
      names = "--private",
      order = 830,
      description = "Send the other party no key. That is the default.")
  @JsonProperty("private")
  boolean isPrivate;

  @Option(
      names = "--min-overlap",
      order = 831,
      paramLabel = "N",
      description = "Stop before anyone learns which keys are shared, if fewer are.")
  @Nullable Long minOverlap;

  @Option(
      names = "--max-peer-keys",
      order = 832,
      paramLabel = "N",
      description = "In a private join, refuse a peer that has more distinct keys.")
  @Nullable Long maxPeerKeys;

  @Option(
      names = "--peer-timeout",
      order = 833,
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "Fail once the peer has been out of reach for this long (default: never).")
  @Nullable Long peerTimeout;

  @Option(
      names = "--partner",
      order = 834,
      paramLabel = "NAME",
      description = "Which of the master's partners the peer is.")
  @Nullable String partner;

  @Option(
      names = "--peer-workers",
      order = 840,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Fedlearner's workers, by rank.")
  @Nullable List<String> peerWorkers;

  @Option(
      names = "--peer-authority",
      order = 841,
      paramLabel = "HOST",
      description = "The gRPC authority, for an ingress at --peer.")
  @Nullable String peerAuthority;

  @Option(
      names = "--peer-x-host",
      order = 842,
      split = ",",
      paramLabel = "HOST",
      description =
          "The x-host headers by which it finds Fedlearner's master, and then each worker.")
  @Nullable List<String> peerXHost;

  @Option(
      names = "--start-time",
      order = 843,
      paramLabel = "N",
      description =
          "With --end-time, the range of Fedlearner's data source. It must be equal, and filters"
              + " nothing.")
  long startTime;

  @Option(
      names = "--end-time",
      order = 844,
      paramLabel = "N",
      description = "Default: 0, as for --start-time.")
  long endTime;
}
