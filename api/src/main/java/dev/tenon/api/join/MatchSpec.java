package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.FOLLOWER_DECIDES;
import static dev.tenon.api.spec.Option.Trait.HARMLESS;
import static dev.tenon.api.spec.Option.Trait.PEER_EQUAL;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Which rows of one key pair. */
@WithBuilder
public record MatchSpec(
    @Option(
            otherwise = "exact",
            traits = {COMMON, PEER_EQUAL},
            help = "The rule.")
        JoinSpec.Joiner joiner,
    @Option(
            traits = {COMMON, FOLLOWER_DECIDES},
            help =
                "How far apart a pair's times may be. Default: 1h for stream, 7d for attribution.")
        @Nullable Duration window,
    @Option(
            otherwise = "0",
            traits = FOLLOWER_DECIDES,
            help = "For attribution: how long before its leader row a follower row may be.")
        Duration early,
    @Option(
            otherwise = "all",
            traits = {COMMON, FOLLOWER_DECIDES},
            help = "Which follower rows of a key pair.")
        JoinSpec.Duplicates duplicates,
    @Option(
            otherwise = "10000000",
            min = 1,
            traits = HARMLESS,
            help = "Refuse a key that repeats on both sides and gives more pairs.")
        long maxKeyPairs)
    implements Checked {

  /** It starts from the defaults. */
  public static MatchSpecBuilder builder() {
    return MatchSpecBuilder.builder(SpecReader.with(MatchSpec.class));
  }

  @Override
  public void check(Checks checks) {
    checks
        .need(
            "window",
            joiner.timed() || window == null,
            "--window needs --joiner stream or attribution.")
        .need(
            "early",
            joiner == JoinSpec.Joiner.ATTRIBUTION || early.isZero(),
            "--early needs --joiner attribution.");
  }
}
