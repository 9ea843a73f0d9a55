package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.train.TrainSpec;
import dev.tenon.jobs.join.state.JoinFacts;
import dev.tenon.join.keys.CityHash32;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.Times;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a training knows before it reads a row: its options, and what the join that wrote its input
 * says.
 */
record Setup(TrainSpec spec, JoinFacts join, int shares, long bytes) {
  List<String> key() {
    return spec.key().isEmpty() ? join.key() : spec.key();
  }

  String time() {
    return requireNonNullElse(spec.time(), join.time());
  }

  /** The columns that options name. */
  List<String> named() {
    return Stream.of(
            Stream.of(spec.label(), spec.weight(), spec.offset(), spec.perEntity()),
            Stream.of(
                    spec.features(),
                    spec.exclude(),
                    spec.categorical(),
                    spec.sparse(),
                    spec.key(),
                    spec.entityFeatures())
                .flatMap(List::stream),
            spec.holdout() == 0
                ? Stream.<String>of()
                : spec.holdoutBy() == TrainSpec.HoldoutBy.KEY ? key().stream() : Stream.of(time()))
        .flatMap(names -> names)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  static boolean among(Collection<String> names, String column) {
    return names.stream().anyMatch(column::equalsIgnoreCase);
  }

  /** Why a column is no feature of the global model, or null. */
  @Nullable String leftOut(String column) {
    if (column.equalsIgnoreCase(spec.label())) {
      return "the label";
    }
    if (among(spec.exclude(), column) || !spec.features().isEmpty()) {
      return among(spec.exclude(), column)
          ? "excluded"
          : among(spec.features(), column) ? null : "not among --features";
    }
    if (among(join.lineage().bookkeeping(), column)
        || among(key(), column)
        || column.equalsIgnoreCase(time())
        || column.equals(Composer.JOINED)) {
      return "the key, the time or the mark of a match";
    }
    if (column.equalsIgnoreCase(spec.weight())
        || column.equalsIgnoreCase(spec.offset())
        || column.equalsIgnoreCase(spec.perEntity())) {
      return "the weight, the offset or the entity";
    }
    return among(join.lineage().labelled(), column) ? "the follower's, which negatives lack" : null;
  }

  /** Of what the input's lineage shows. */
  List<String> warnings() {
    return Stream.concat(
            join.lineage().warnings().stream(),
            spec.features().stream()
                .filter(
                    column ->
                        among(join.lineage().labelled(), column)
                            && !among(join.lineage().bookkeeping(), column)
                            && leftOut(column) == null)
                .map(
                    column ->
                        "'"
                            + column
                            + "' is known only after the outcome, and so gives the label away;"
                            + " leave it out of --features."))
        .toList();
  }

  private boolean negative(Row row) {
    List<String> marks = join.lineage().marks();
    return (marks.isEmpty() ? Stream.of(Composer.JOINED) : marks.stream())
        .map(row::get)
        .anyMatch(mark -> mark != null && Row.numberOf(mark) == 0);
  }

  /** A negative has none of the follower's values, so its blank label is 0. */
  boolean label(Row row) {
    Object value = row.get(spec.label());
    double number =
        value == null
            ? (negative(row) ? 0 : Double.NaN)
            : "true".equalsIgnoreCase(value.toString())
                ? 1
                : "false".equalsIgnoreCase(value.toString()) ? 0 : Row.numberOf(value);
    if (number != 0 && number != 1) {
      throw badInput(
          "%s has %s as its label '%s'; a label is 0 or 1.",
          row.where(), value == null ? "no value" : String.format("'%.60s'", value), spec.label());
    }
    return number == 1;
  }

  /**
   * With what undoes the sampling of negatives, once, even if {@code --weight} names its column.
   */
  ToDoubleFunction<Row> weigher() {
    ToDoubleFunction<Function<String, @Nullable Number>> sampling = join.lineage().weight();
    String own =
        spec.weight() == null || among(join.lineage().weightColumns(), spec.weight())
            ? null
            : spec.weight();
    return row -> {
      double weight =
          (own == null ? 1 : row.number(own, 1))
              * sampling.applyAsDouble(
                  column -> row.get(column) == null ? null : row.number(column, 1));
      if (weight < 0) {
        throw badInput(
            "%s has a negative weight in '%s'; mend it.",
            row.where(), own == null ? String.join("', '", join.lineage().weightColumns()) : own);
      }
      return weight;
    };
  }

  long micros(Row row, Times times) {
    if (!times.read(Bytes.of(row.text(time())))) {
      throw badInput(
          "%s has '%.60s' in '%s', which is no time; name another column with --time, or hold out"
              + " by key.",
          row.where(), row.text(time()), time());
    }
    return times.micros;
  }

  /** By time, the rows from the given one on are held out. */
  Predicate<Row> heldOut(long from) {
    Times times = new Times("UTC", null);
    if (spec.holdout() == 0 || spec.holdoutBy() == TrainSpec.HoldoutBy.TIME) {
      return row -> spec.holdout() > 0 && micros(row, times) >= from;
    }
    // With the seed in front, the hash has nothing to do with the partitions'.
    return row ->
        CityHash32.partition(
                Bytes.of(
                    spec.seed()
                        + key().stream()
                            .map(column -> "/" + row.text(column))
                            .collect(Collectors.joining())),
                1 << 20)
            < spec.holdout() * (1 << 20);
  }
}
