package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.jobs.join.state.JoinFacts;
import dev.tenon.storage.bytes.Bytes;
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
  /** The name that {@code --weight-column} writes by default. */
  private static final String DEFAULT_WEIGHT = "weight";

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

  /** Refuses what the input's lineage shows to give a wrong model. */
  void check() {
    Lineage lineage = join.lineage();
    for (Lineage.Sampling sampling : lineage.samplings()) {
      if (sampling.lost() && sampling.rate() < 1) {
        throw badInput(
            "The input's negatives were sampled at %s, and the column that tells which rows those"
                + " are has been left out, so a model would predict too many positives. Keep the"
                + " mark of the job that sampled them, or write --weight-column there and keep"
                + " that, in every job since and in this one's --select and --drop.",
            sampling.rate());
      }
    }
    SqlCondition where = spec.reading() == null ? null : SqlCondition.where(spec.reading());
    // Among the matched rows alone, what a match has brought is known before a later outcome.
    boolean matchedOnly =
        where != null && where.columns().stream().anyMatch(name -> among(lineage.marks(), name));
    boolean outcome =
        among(lineage.marks(), spec.label()) || among(lineage.labelled(), spec.label());
    if (outcome && !matchedOnly && !laterFeatures().isEmpty()) {
      throw badInput(
          "'%s' is known only after the outcome, and so gives the label '%s' away; leave it out of"
              + " the features%s.",
          laterFeatures().get(0),
          spec.label(),
          lineage.marks().stream()
              .filter(mark -> !among(lineage.marks(), spec.label()))
              .findFirst()
              .map(mark -> ", or learn from the matched rows alone with --where '" + mark + " = 1'")
              .orElse(""));
    }
  }

  /** The columns that options make features, and that came with a label. */
  private List<String> laterFeatures() {
    return Stream.concat(
            spec.features().stream().filter(column -> leftOut(column) == null),
            spec.entityFeatures().stream())
        .filter(
            column ->
                among(join.lineage().labelled(), column)
                    && !among(join.lineage().bookkeeping(), column))
        .distinct()
        .toList();
  }

  /** Such a feature that {@link #check} allows is right only if the user knows it in time. */
  List<String> warnings() {
    return laterFeatures().stream()
        .map(column -> "'" + column + "' came with a match; a row must have it to be scored well.")
        .toList();
  }

  /** Whether a column may hold sampling weights of which no record has come with the data. */
  boolean mayBeUnusedWeight(String column) {
    return column.equals(DEFAULT_WEIGHT)
        && spec.weight() == null
        && join.lineage().samplings().isEmpty()
        && !among(named(), column);
  }

  Times times() {
    InputSpec reading = requireNonNullElse(spec.reading(), InputSpec.USUAL);
    return new Times(reading);
  }

  private boolean negative(Row row) {
    List<String> marks = join.lineage().marks();
    return (marks.isEmpty() ? Stream.of(Composer.JOINED) : marks.stream())
        .map(row::get)
        .anyMatch(mark -> Cells.numberOf(mark) == 0);
  }

  /** A negative has none of the follower's values, so its blank label is 0. */
  boolean label(Row row) {
    double plain = row.cells(spec.label()).numbers()[row.at];
    if (plain == 0 || plain == 1) {
      return plain == 1;
    }
    Object value = row.get(spec.label());
    double number =
        value == null
            ? (negative(row) ? 0 : Double.NaN)
            : "true".equalsIgnoreCase(value.toString())
                ? 1
                : "false".equalsIgnoreCase(value.toString()) ? 0 : plain;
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
    if (!times.read(row.get(time()))) {
      throw badInput(
          "%s has '%.60s' in '%s', which is no time; give --time-format, name another column with"
              + " --time, or hold out by key.",
          row.where(), row.text(time()), time());
    }
    return times.micros;
  }

  /** By time, the rows from the given one on are held out. */
  Predicate<Row> heldOut(long from) {
    Times times = times();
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
