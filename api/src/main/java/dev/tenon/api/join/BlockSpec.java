package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Content.SIZE;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.FOLLOWER_DECIDES;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a join's output is written. */
@WithBuilder
public record BlockSpec(
    @Option(traits = COMMON, help = "Write one record per pair, not two aligned sides.")
        boolean merge,
    @Option(help = "The blocks' format, by default each side's own.") @Nullable Format outFormat,
    @Option(help = "The output's, by default snappy for Parquet and else none.")
        @Nullable Compression compression,
    @Option(
            min = 0,
            max = JoinSpec.MAX_PARTITIONS,
            traits = COMMON,
            help =
                "Split the output by key into so many partitions. Default: the input's folders,"
                    + " else the leader's order.")
        int partitions,
    @Option(
            min = 1,
            max = 1_000_000,
            traits = FOLLOWER_DECIDES,
            help = "Rows in a block. Default: 4096, and 1000000 for Parquet.")
        @Nullable Integer blockRows,
    @Option(
            value = SIZE,
            otherwise = "64m",
            min = 1,
            traits = FOLLOWER_DECIDES,
            help = "Close a block once a data file has this size.")
        long blockBytes,
    @Option(
            otherwise = "0",
            traits = FOLLOWER_DECIDES,
            help = "On a source: close a part-filled block after this long, or with 0 never.")
        Duration blockInterval,
    @Option(value = NAME, otherwise = "joined", help = "What block names start with.") String name)
    implements Checked {

  /** It starts from the defaults. */
  public static BlockSpecBuilder builder() {
    return BlockSpecBuilder.builder(SpecReader.with(BlockSpec.class));
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "name",
        name.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,99}"),
        "--name takes up to 100 letters, digits, _ and -.");
  }
}
