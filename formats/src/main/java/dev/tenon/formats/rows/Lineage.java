package dev.tenon.formats.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a dataset knows of itself. Each job hands it on under the names that the columns have in its
 * output.
 *
 * @param origins by column, the input and the column that it first came from
 * @param labelled the columns that are known only after the outcome, and so give it away
 * @param bookkeeping keys, times, marks and weights
 * @param marks the columns that say whether a row matched
 * @param samplings the first one first
 * @param labelWindow the longest that an outcome can take to be known, in microseconds, if any job
 *     has said
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Lineage(
    Map<String, String> origins,
    List<String> labelled,
    List<String> bookkeeping,
    List<String> marks,
    List<Sampling> samplings,
    @Nullable Long labelWindow) {
  /** Holds it beside the rows, where no join's state does. */
  public static final String FILE = "_lineage.json";

  public static final Lineage NONE =
      new Lineage(Map.of(), List.of(), List.of(), List.of(), List.of());

  /**
   * One thinning of negatives, which are the rows that have a 0 in all of some marks.
   *
   * @param marks empty once a job has left one of them out
   * @param weight the column whose values undo it, if there is one
   */
  public record Sampling(double rate, List<String> marks, @Nullable String weight) {
    public boolean lost() {
      return marks.isEmpty() && weight == null;
    }
  }

  public Lineage {
    origins = origins == null ? Map.of() : origins;
    labelled = sorted(labelled);
    bookkeeping = sorted(bookkeeping);
    marks = sorted(marks);
    samplings = samplings == null ? List.of() : samplings;
  }

  public Lineage(
      Map<String, String> origins,
      List<String> labelled,
      List<String> bookkeeping,
      List<String> marks,
      List<Sampling> samplings) {
    this(origins, labelled, bookkeeping, marks, samplings, null);
  }

  /** With a label whose outcome takes up to this many microseconds. */
  public Lineage withLabelWindow(long micros) {
    return new Lineage(
        origins,
        labelled,
        bookkeeping,
        marks,
        samplings,
        labelWindow == null ? micros : Math.max(labelWindow, micros));
  }

  /**
   * Whether a row's outcome is known this long after its time. With no window, any delay is taken
   * at its word.
   */
  public boolean settledAfter(long micros) {
    return micros > 0 && (labelWindow == null || micros >= labelWindow);
  }

  private static List<String> sorted(@Nullable List<String> names) {
    return names == null ? List.of() : List.copyOf(new TreeSet<>(names));
  }

  /** Of rows that have the columns of both. */
  public Lineage plus(Lineage other) {
    Map<String, String> all = new TreeMap<>(other.origins);
    all.putAll(origins);
    Lineage sum =
        new Lineage(
            all,
            both(labelled, other.labelled),
            both(bookkeeping, other.bookkeeping),
            both(marks, other.marks),
            both(samplings, other.samplings),
            labelWindow);
    return other.labelWindow == null ? sum : sum.withLabelWindow(other.labelWindow);
  }

  private static <T> List<T> both(List<T> some, List<T> others) {
    return Stream.concat(some.stream(), others.stream()).toList();
  }

  public Lineage with(List<Sampling> others) {
    return new Lineage(origins, labelled, bookkeeping, marks, others, labelWindow);
  }

  /** The function gives a column's new name, or null where it is left out. */
  public Lineage renamed(Function<String, @Nullable String> name) {
    UnaryOperator<List<String>> kept =
        names -> names.stream().flatMap(old -> Stream.ofNullable(name.apply(old))).toList();
    Map<String, String> moved = new TreeMap<>();
    origins.forEach(
        (column, origin) -> kept.apply(List.of(column)).forEach(now -> moved.put(now, origin)));
    return new Lineage(
        moved,
        kept.apply(labelled),
        kept.apply(bookkeeping),
        kept.apply(marks),
        samplings.stream()
            .map(
                one ->
                    new Sampling(
                        one.rate,
                        kept.apply(one.marks).size() == one.marks.size()
                            ? kept.apply(one.marks)
                            : List.of(),
                        one.weight == null ? null : name.apply(one.weight)))
            .toList(),
        labelWindow);
  }

  /** Once a column of this name holds all the weight that is known. */
  public Lineage weighedIn(String column) {
    return new Lineage(
        origins,
        labelled,
        both(bookkeeping, List.of(column)),
        marks,
        samplings.stream()
            .map(one -> one.lost() ? one : new Sampling(one.rate, one.marks, column))
            .toList(),
        labelWindow);
  }

  /**
   * For rows that come together with others of another rate, so that a mark no longer tells a
   * weight.
   */
  public Lineage amongOthers() {
    return with(
        samplings.stream()
            .map(one -> new Sampling(one.rate, List.of(), one.weight))
            .distinct()
            .toList());
  }

  public List<String> weightColumns() {
    return samplings.stream().flatMap(one -> Stream.ofNullable(one.weight)).distinct().toList();
  }

  /**
   * What undoes a row's samplings. Each counts once: by its column of weights, or else by its rate.
   */
  public ToDoubleFunction<Function<String, @Nullable Number>> weight() {
    List<String> columns = weightColumns();
    List<Sampling> byMark =
        samplings.stream().filter(one -> one.weight == null && !one.lost()).toList();
    return row -> {
      double weight = 1;
      for (String column : columns) {
        Number value = row.apply(column);
        weight *= value == null ? 1 : value.doubleValue();
      }
      for (Sampling one : byMark) {
        weight /=
            one.marks.stream().map(row).allMatch(mark -> mark != null && mark.doubleValue() == 0)
                ? one.rate
                : 1;
      }
      return weight;
    };
  }

  public List<String> warnings() {
    return samplings.stream()
        .filter(one -> one.lost() && one.rate < 1)
        .map(
            one ->
                "Negatives were once sampled at "
                    + one.rate
                    + ", and it is no longer known which rows those are, so a model will predict"
                    + " too many positives; write --weight-column there, and keep that column.")
        .distinct()
        .toList();
  }
}
