package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Trait.COMMON;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;

/** By which columns a join's rows meet. */
@WithBuilder
public record KeySpec(
    @Option(
            value = COLUMN,
            otherwise = "example_id",
            traits = COMMON,
            help = "The key; several columns make a composite one.")
        List<String> key,
    @Option(value = COLUMN, traits = COMMON, help = "The follower's key, where its name differs.")
        List<String> followerKey,
    @Option(
            value = NAME,
            label = "STEP",
            help =
                "Match keys after these steps: trim, lower, phone:REGION, sha256. COLUMN=STEP is"
                    + " for one column.")
        List<String> keyAs,
    @Option(
            value = NAME,
            label = "STEP",
            help = "The follower's steps, where they differ, or none.")
        List<String> followerKeyAs,
    @Option(
            value = COLUMN,
            flag = "or-key",
            label = "COLUMNS",
            help = "For exact and attribution: a key to try when those before it find nothing.")
        List<List<String>> orKeys)
    implements Checked {

  /** It starts from the defaults. */
  public static KeySpecBuilder builder() {
    return KeySpecBuilder.builder(SpecReader.with(KeySpec.class));
  }

  public static KeySpec of(String... key) {
    return builder().key(List.of(key)).build();
  }

  @Override
  public void check(Checks checks) {
    checks
        .need("key", !key.isEmpty(), "--key needs the name of a column.")
        .need(
            "followerKey",
            followerKey.isEmpty() || followerKey.size() == key.size(),
            "--follower-key needs as many columns as --key.")
        .need("orKeys", orKeys.size() <= 100, "--or-key can be given up to 100 times.")
        .need("orKeys", !orKeys.contains(List.of()), "--or-key needs the name of a column.");
  }
}
