package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.FOLLOWER_DECIDES;
import static dev.tenon.api.spec.Option.Trait.PEER_EQUAL;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import org.jspecify.annotations.Nullable;

/** What becomes of a join's unmatched leader rows. */
@WithBuilder
public record NegativeSpec(
    @Option(
            otherwise = "0",
            label = "SHARE",
            min = 0,
            max = 1,
            traits = {COMMON, PEER_EQUAL},
            help = "Keep this share of unmatched leader rows as negatives.")
        double negativeRate,
    @Option(label = "COLUMN=VALUE", help = "Only such leader rows become negatives.")
        @Nullable String negativeFilter,
    @Option(otherwise = "0", traits = FOLLOWER_DECIDES, help = "Chooses the negatives.") long seed,
    @Option(
            value = COLUMN,
            label = "NAME",
            help = "The column that says whether a row matched. Default: joined.")
        @Nullable String mark,
    @Option(
            value = COLUMN,
            label = "NAME",
            alone = "weight",
            help =
                "Write the weight that undoes the sampling of negatives. The flag alone names it"
                    + " weight.")
        @Nullable String weightColumn)
    implements Checked {

  /** It starts from the defaults. */
  public static NegativeSpecBuilder builder() {
    return NegativeSpecBuilder.builder(SpecReader.with(NegativeSpec.class));
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "negativeFilter",
        negativeFilter == null || (negativeFilter.indexOf('=') > 0 && negativeRate > 0),
        "--negative-filter takes COLUMN=VALUE, and needs --negative-rate.");
  }
}
