package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Trait.NULLABLE;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Checks;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One input of a build, be it the leader or a step's. */
@WithBuilder
public record TableSpec(
    @Option(value = PATH, traits = REQUIRED, help = "A file, folder or glob.") String input,
    @Option(
            value = COLUMN,
            help = "The event time. Default: the name of the leader's, or event_time.")
        @Nullable String time,
    @Option(
            value = COLUMN,
            traits = NULLABLE,
            help = "Take only these columns; a.b is a field of a struct. With [] a step adds none.")
        @Nullable List<String> select,
    @Option(help = "Count rows that cannot be used, and go on. Default: as at the top of the file.")
        @Nullable Boolean skipInvalid,
    @Group(without = "select") InputSpec reading)
    implements Checked {
  public static TableSpecBuilder builder(String input) {
    return TableSpecBuilder.builder(SpecReader.with(TableSpec.class, "input", input));
  }

  public static TableSpec of(String input) {
    return builder(input).build();
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "select",
        select == null || Set.copyOf(select).size() == select.size(),
        "--select takes the names of columns, each once.");
  }
}
