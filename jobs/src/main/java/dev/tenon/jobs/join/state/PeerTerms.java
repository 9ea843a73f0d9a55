package dev.tenon.jobs.join.state;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The options that a party shows its peer, by flag. */
public final class PeerTerms {
  public static final String PRIVATE = "--private";
  public static final String BOUNDS = "--from and --to";

  /** The protocol of private joins, which both parties must speak. */
  public static final String PRIVATE_VERSION = "given (version 2)";

  public static final String BEGUN_WITH_VERSION_1 =
      "This private join was begun with version 1 of the protocol, which sends keys; submit it"
          + " again on both sides, and it starts again.";

  /** The follower's options. The leader's are compared only where they are not the default. */
  private static final List<String> FOLLOWERS =
      List.of(
          "window",
          "early",
          "duplicates",
          "observed",
          "seed",
          "blockRows",
          "blockBytes",
          "blockInterval");

  /** With bounds, these decide which rows the leader reads, so their defaults count too. */
  private static final List<String> REACH = List.of("window", "early");

  private PeerTerms() {}

  /** Only that side gives it, so it is shown and never compared. */
  public static String keyAs(Side side) {
    return "the " + side.word() + "'s --key-as";
  }

  static Map<String, String> of(JoinSpec spec, Side remote) {
    Side own = remote.pick(Side.FOLLOWER, Side.LEADER);
    TimeSpan bounds = Plans.bounds(spec);
    Map<String, String> terms = new TreeMap<>();
    terms.put(
        "the number of columns in --key and each --or-key",
        Plans.keys(spec, own).stream().map(List::size).toList().toString());
    JsonNode given =
        Json.of(spec.joiner().timed() ? spec.with("window", Plans.rule(spec).after() / 1000) : spec)
            .as(JsonNode.class);
    JsonNode typed = Json.of(spec).as(JsonNode.class);
    JsonNode usual = Json.of(JoinSpec.of("-", "-", "-")).as(JsonNode.class);
    Stream.concat(
            Stream.of("joiner", "negativeRate", "startTime", "endTime"),
            FOLLOWERS.stream()
                .filter(
                    option ->
                        own == Side.FOLLOWER
                            || !typed.path(option).equals(usual.path(option))
                            || (bounds != null && REACH.contains(option))))
        .forEach(
            option ->
                terms.put(
                    Plans.flag(option),
                    given.path(option).asText("not given").toLowerCase(Locale.ROOT)));
    if (bounds != null) {
      terms.put(BOUNDS, bounds.text());
    }
    if (!Plans.party(spec).shareKeys()) {
      terms.put(PRIVATE, PRIVATE_VERSION);
    }
    if (!Plans.keyAs(spec, own).isEmpty()) {
      terms.put(keyAs(own), String.join(",", Plans.keyAs(spec, own)));
    }
    return terms;
  }
}
