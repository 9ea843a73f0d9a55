package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.TIME;
import static dev.tenon.api.spec.Option.Content.ZONE;

import dev.tenon.api.join.Dates;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import org.jspecify.annotations.Nullable;

/** Which days a build covers, and whether each gets a folder. */
@WithBuilder
public record DaySpec(
    @Option(value = TIME, help = "Keep the leader rows from this time on.") @Nullable String from,
    @Option(value = TIME, help = "Keep the leader rows before this time.") @Nullable String to,
    @Option(value = ZONE, help = "Of days, bounds, and times that name none. Default: UTC.")
        @Nullable String zone,
    @Option(help = "Which moment of their day the steps' dates stand for.") @Nullable Dates dates,
    @Option(
            choices = "1d",
            label = "1d",
            help =
                "Write each missing or changed day into OUT/dt=DATE, once its labels are complete.")
        @Nullable String each,
    @Option(help = "Day by day: also redo days for other options, lookup tables and new columns.")
        boolean refresh,
    @Option(help = "Day by day: redo no day, even if its input has changed.")
        boolean keepFinished) {

  /** It starts from the defaults. */
  public static DaySpecBuilder builder() {
    return DaySpecBuilder.builder(SpecReader.with(DaySpec.class));
  }
}
