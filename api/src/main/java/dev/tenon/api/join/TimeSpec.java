package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.TIME;
import static dev.tenon.api.spec.Option.Trait.COMMON;
import static dev.tenon.api.spec.Option.Trait.FOLLOWER_DECIDES;
import static dev.tenon.api.spec.Option.Trait.SETTLES;

import dev.tenon.api.Checks;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a join's rows have their times, and which times count. */
@WithBuilder
public record TimeSpec(
    @Option(value = COLUMN, traits = COMMON, help = "The event time. Default: event_time.")
        @Nullable String time,
    @Option(value = COLUMN, traits = COMMON, help = "The follower's time, where its name differs.")
        @Nullable String followerTime,
    @Option(value = TIME, help = "Keep the leader rows from this time on.") @Nullable String from,
    @Option(value = TIME, help = "Keep the leader rows before this time.") @Nullable String to,
    @Option(
            value = TIME,
            label = "FROM..TO",
            traits = {SETTLES, FOLLOWER_DECIDES},
            help =
                "The times that the follower's log covers, or all. Leader rows whose window reaches"
                    + " outside are left out. Default: up to its last time, if there are"
                    + " negatives.")
        @Nullable String observed,
    @Option(
            value = TIME,
            label = "DAY",
            traits = SETTLES,
            help = "Dates or weekdays on which the follower's log is truly empty.")
        List<String> quiet,
    @Option(traits = SETTLES, help = "Which moment of their day the follower's dates stand for.")
        @Nullable Dates dates,
    @Option(
            otherwise = "1h",
            help = "On a source: how far a row may lie behind the files before it.")
        Duration lateness)
    implements Checked {

  /** It starts from the defaults. */
  public static TimeSpecBuilder builder() {
    return TimeSpecBuilder.builder(SpecReader.with(TimeSpec.class));
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "observed",
        observed == null || observed.equals("all") || observed.split("\\.\\.", -1).length == 2,
        "--observed takes all, or FROM..TO, such as 2024-01-01..2024-02-01.");
  }
}
