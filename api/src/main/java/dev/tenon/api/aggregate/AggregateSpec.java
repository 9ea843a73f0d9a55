package dev.tenon.api.aggregate;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.DIR;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Content.SIZE;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;

import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Specs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What to aggregate. */
public record AggregateSpec(
    @Option(
            value = PATH,
            traits = REQUIRED,
            help = "A file, a folder of files or blocks, or a glob.")
        String input,
    @Option(
            value = COLUMN,
            help = "Rows alike in these columns are a group. By default all rows are one.")
        List<String> groupBy,
    @Option(value = COLUMN, help = "Add its numbers up, exactly.") List<String> sum,
    @Option(value = COLUMN, help = "Its least number.") List<String> min,
    @Option(value = COLUMN, help = "Its greatest number.") List<String> max,
    @Option(value = COLUMN, help = "The mean of its cells that are not blank.") List<String> mean,
    @Option(help = "Count rows that cannot be used, and go on.") boolean skipInvalid,
    @Option(value = SIZE, otherwise = "64m", min = 1, help = "How much input one task reads.")
        long rangeBytes,
    @Option(
            value = DIR,
            help =
                "For partial results. Default: the temporary folder, and on a cluster the input's.")
        @Nullable String scratch,
    @Group InputSpec reading)
    implements Checked {
  public static final String TYPE = "aggregate";
  public static final int MAX_TERMS = 1000;

  public static AggregateSpec from(Json fields) {
    return Specs.read(AggregateSpec.class, fields);
  }

  public JobRequest request() {
    return JobRequest.of(TYPE, Notation.REST.write(this));
  }

  @Override
  public void check(Checks checks) {
    checks.need(
        "",
        groupBy.size() + measures().size() <= MAX_TERMS,
        "An aggregation takes up to 1,000 columns in all.");
    Set<String> taken = new HashSet<>();
    for (String heading : headings()) {
      checks.need(
          "groupBy",
          taken.add(heading),
          "The result would have two columns named '"
              + heading
              + "'; ask for it once, or rename the input's column.");
    }
  }

  public List<Measure> measures() {
    List<Measure> all = new ArrayList<>();
    sum.forEach(column -> all.add(new Measure(Measure.Kind.SUM, column)));
    min.forEach(column -> all.add(new Measure(Measure.Kind.MIN, column)));
    max.forEach(column -> all.add(new Measure(Measure.Kind.MAX, column)));
    mean.forEach(column -> all.add(new Measure(Measure.Kind.MEAN, column)));
    return all;
  }

  /** The result's columns: those grouped by, {@code count}, and the measures. */
  public List<String> headings() {
    List<String> all = new ArrayList<>(groupBy);
    all.add("count");
    measures().forEach(measure -> all.add(measure.name()));
    return all;
  }
}
