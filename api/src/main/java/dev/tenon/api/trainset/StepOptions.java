package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Trait.NULLABLE;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every step has: how its rows meet the leader's, and what it and its columns are called. */
@WithBuilder
public record StepOptions(
    @Option(
            value = COLUMN,
            traits = REQUIRED,
            help = "The input's key; several columns make a composite one.")
        List<String> key,
    @Option(
            value = COLUMN,
            traits = NULLABLE,
            help = "The leader's columns where they differ, or columns that an earlier step added.")
        @Nullable List<String> leaderKey,
    @Option(
            value = NAME,
            label = "STEP",
            help = "Match keys after these steps: trim, lower, phone:REGION, sha256.")
        List<String> keyAs,
    @Option(
            value = NAME,
            label = "STEP",
            traits = NULLABLE,
            help = "The leader's steps, where they differ.")
        @Nullable List<String> leaderKeyAs,
    @Option(value = NAME, help = "What the report calls the step. Default: its input's name.")
        @Nullable String name,
    @Option(value = NAME, help = "It goes before the names of the added columns.")
        @Nullable String prefix)
    implements Checked {
  public static StepOptionsBuilder builder(String... key) {
    return StepOptionsBuilder.builder(SpecReader.with(StepOptions.class, "key", List.of(key)));
  }

  public static StepOptions of(String... key) {
    return builder(key).build();
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        key.isEmpty() ? "key" : "leaderKey",
        !key.isEmpty() && (leaderKey == null || leaderKey.size() == key.size()),
        "'key' and 'leader-key' need the same number of columns, and at least one.");
  }
}
