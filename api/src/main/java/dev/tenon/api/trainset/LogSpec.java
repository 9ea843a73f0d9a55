package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.TIME;

import dev.tenon.api.join.Dates;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of a step's input beyond its rows. */
@WithBuilder
public record LogSpec(
    @Option(value = TIME, label = "FROM..TO", help = "The times that the input covers, or all.")
        @Nullable String observed,
    @Option(value = TIME, label = "DAY", help = "Dates or weekdays on which it is truly empty.")
        List<String> quiet,
    @Option(help = "Which moment of their day its dates stand for.") @Nullable Dates dates) {

  /** It starts from the defaults. */
  public static LogSpecBuilder builder() {
    return LogSpecBuilder.builder(SpecReader.with(LogSpec.class));
  }
}
