package dev.tenon.jobs.join.state;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The options that a party shows its peer, by flag. */
public final class PeerTerms {
  public static final String PRIVATE = "--private";
  public static final String BOUNDS = "--from and --to";

  /** The protocol of private joins, which both parties must speak. */
  public static final String PRIVATE_VERSION = "given (version 2)";

  public static final String BEGUN_WITH_VERSION_1 =
      "This private join was begun with version 1 of the protocol, which sends keys; submit it"
          + " again on both sides, and it starts again.";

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
    JoinSpec given =
        spec.matching().joiner().timed()
            ? spec.with("window", Plans.rule(spec).after() / 1000)
            : spec;
    for (Declared option : Options.of(JoinSpec.class).all()) {
      if (option.has(Option.Trait.PEER_EQUAL)
          || (option.has(Option.Trait.FOLLOWER_DECIDES)
              && (own == Side.FOLLOWER
                  || !Objects.equals(option.in(spec), option.usual())
                  || (bounds != null && REACH.contains(option.name()))))) {
        terms.put("--" + option.flag(), text(option.in(given)));
      }
    }
    if (bounds != null) {
      terms.put(BOUNDS, bounds.text());
    }
    if (!spec.party().shareKeys()) {
      terms.put(PRIVATE, PRIVATE_VERSION);
    }
    if (!Plans.keyAs(spec, own).isEmpty()) {
      terms.put(keyAs(own), String.join(",", Plans.keyAs(spec, own)));
    }
    return terms;
  }

  /** Parties of different releases compare these texts, so they must not change. */
  private static String text(@Nullable Object value) {
    return value == null
        ? "not given"
        : Json.of(Notation.REST.json(value)).as(JsonNode.class).asText().toLowerCase(Locale.ROOT);
  }
}
