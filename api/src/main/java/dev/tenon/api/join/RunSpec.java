package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Content.SIZE;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.HARMLESS;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;

/** How a join or a build is run, and what it must show. */
@WithBuilder
public record RunSpec(
    @Option(traits = COMMON, help = "Count rows that cannot be used, and go on.")
        boolean skipInvalid,
    @Option(
            traits = {COMMON, HARMLESS},
            help = "Replace the output of an earlier run.")
        boolean overwrite,
    @Option(label = "SQL", traits = HARMLESS, help = "Fail unless the report meets this condition.")
        List<String> require,
    @Option(
            value = NAME,
            label = "COLUMN",
            help = "Count matched and unmatched rows per value of these columns.")
        List<String> stats,
    @Option(
            value = SIZE,
            min = 0,
            traits = HARMLESS,
            help = "Memory in each process, beyond which rows spill. Default: half the heap.")
        long memory)
    implements Checked {

  /** It starts from the defaults. */
  public static RunSpecBuilder builder() {
    return RunSpecBuilder.builder(SpecReader.with(RunSpec.class));
  }

  @Override
  public void check(Checks checks) {
    checks
        .need("stats", stats.size() <= 8, "--stats takes up to 8 columns.")
        .need("memory", memory == 0 || memory >= 1 << 20, "--memory must be at least 1m.");
  }
}
