package dev.tenon.api.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to aggregate. Each field is the option of {@code tenon aggregate} with that name.
 *
 * @param format null to know it by content
 * @param scratch a folder that all workers share; null for the input's
 * @param reading null for the usual way. It holds {@code --where} and {@code --decimal}.
 */
public record AggregateSpec(
    String input,
    List<String> groupBy,
    List<String> sum,
    List<String> min,
    List<String> max,
    List<String> mean,
    @Nullable Format format,
    String encoding,
    boolean skipInvalid,
    long rangeBytes,
    @Nullable String scratch,
    @Nullable InputSpec reading) {
  public static final String TYPE = "aggregate";
  public static final int MAX_TERMS = 1000;
  private static final String DEFAULTS =
      """
      {"groupBy": [], "sum": [], "min": [], "max": [], "mean": [],
       "encoding": "UTF-8", "rangeBytes": 67108864}\
      """;

  public AggregateSpec {
    reading = InputSpec.USUAL.equals(reading) ? null : reading;
    Checks checks =
        new Checks().need("input", Limits.isPath(input), "An aggregation needs the path input.");
    if (Stream.of(groupBy, sum, min, max, mean, encoding).anyMatch(Objects::isNull)) {
      checks
          .need("", false, "Leave an option out for its default, rather than making it null.")
          .end();
    }
    checks
        .need("groupBy", areNames(groupBy), "--group-by needs the name of a column.")
        .need("sum", areNames(sum), "--sum needs the name of a column.")
        .need("min", areNames(min), "--min needs the name of a column.")
        .need("max", areNames(max), "--max needs the name of a column.")
        .need("mean", areNames(mean), "--mean needs the name of a column.")
        .need(
            "",
            Stream.of(groupBy, sum, min, max, mean).mapToInt(List::size).sum() <= MAX_TERMS,
            "An aggregation takes up to 1,000 columns in all.")
        .need(
            "encoding",
            encoding.matches("\\w[\\w.:+-]*") && Charset.isSupported(encoding),
            "--encoding takes a name such as UTF-8, UTF-16 or windows-1252.")
        .need("rangeBytes", rangeBytes >= 1, "--range-bytes must be positive.")
        .need("scratch", scratch == null || Limits.isPath(scratch), "--scratch needs a path.");
    Set<String> taken = new HashSet<>();
    for (String heading : headings(groupBy, measures(sum, min, max, mean))) {
      checks.need(
          "groupBy",
          taken.add(heading),
          "The result would have two columns named '"
              + heading
              + "'; ask for it once, or rename the input's column.");
    }
    checks.end();
    groupBy = List.copyOf(groupBy);
    sum = List.copyOf(sum);
    min = List.copyOf(min);
    max = List.copyOf(max);
    mean = List.copyOf(mean);
  }

  /** Reads a spec in which any option may be left out. */
  public static AggregateSpec from(Json fields) {
    new Checks()
        .need(
            "where",
            !(fields.as(JsonNode.class) instanceof ObjectNode given
                && given.path("where").isArray()),
            "'where' is one condition in SQL, and no list; put 'and' between its parts.")
        .end();
    return Checks.read(
        Json.parse(DEFAULTS, Json.class),
        Checks.nest(fields, AggregateSpec.class, "", InputSpec.class, "/reading"),
        AggregateSpec.class);
  }

  public JobRequest request() {
    return JobRequest.of(TYPE, this);
  }

  /** The files and folders that it names. */
  public List<String> paths() {
    return Stream.of(input, scratch, reading == null ? null : reading.excludeKeys())
        .filter(Objects::nonNull)
        .toList();
  }

  public List<Measure> measures() {
    return measures(sum, min, max, mean);
  }

  private static List<Measure> measures(
      List<String> sum, List<String> min, List<String> max, List<String> mean) {
    List<Measure> all = new ArrayList<>();
    sum.forEach(column -> all.add(new Measure(Measure.Kind.SUM, column)));
    min.forEach(column -> all.add(new Measure(Measure.Kind.MIN, column)));
    max.forEach(column -> all.add(new Measure(Measure.Kind.MAX, column)));
    mean.forEach(column -> all.add(new Measure(Measure.Kind.MEAN, column)));
    return all;
  }

  /** The result's columns: those grouped by, {@code count}, and the measures. */
  public List<String> headings() {
    return headings(groupBy, measures());
  }

  private static List<String> headings(List<String> groupBy, List<Measure> measures) {
    List<String> all = new ArrayList<>(groupBy);
    all.add("count");
    measures.forEach(measure -> all.add(measure.name()));
    return all;
  }

  private static boolean areNames(List<String> columns) {
    return columns.stream().allMatch(column -> column != null && !column.isBlank());
  }
}
