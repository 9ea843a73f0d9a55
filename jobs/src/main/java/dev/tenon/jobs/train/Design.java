package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.train.TrainSpec;
import dev.tenon.formats.convert.Composer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the survey decides: the model's features and where it starts, and which rows are held out.
 */
record Design(
    Model start,
    Map<String, Model.Type> entityFeatures,
    Map<String, String> leftOut,
    long rows,
    long heldOutFrom) {
  private static final int MAX_WEIGHTS = 1_000_000;
  private static final int LEAST_ROWS_FOR_KEY = 20;

  /** With fewer rows for each value, a column is nearly an id. */
  private static final int LEAST_ROWS_PER_VALUE = 5;

  static Design of(Setup setup, RowSurvey survey, @Nullable Model earlier) {
    TrainSpec spec = setup.spec();
    if (survey.positives() == 0 || survey.positives() == survey.rows()) {
      throw survey.rows() == 0
          ? badInput("%s holds no rows.", spec.input())
          : badInput(
              "The label '%s' is %d in every row, so there is nothing to learn%s.",
              spec.label(),
              survey.positives() == 0 ? 0 : 1,
              spec.label().equals(Composer.JOINED) ? "; join with --negative-rate" : "");
    }
    setup.named().stream()
        .filter(column -> !Setup.among(survey.present(), column))
        .findFirst()
        .ifPresent(
            column -> {
              throw badInput(
                  "No row has '%s', only %.400s.", column, String.join(", ", survey.present()));
            });
    Map<String, Model.Feature> known = new TreeMap<>();
    Stream.ofNullable(earlier)
        .flatMap(model -> model.features().stream())
        .forEach(feature -> known.put(feature.column(), feature));
    List<Model.Feature> features = new ArrayList<>();
    Map<String, String> leftOut = new TreeMap<>();
    Map<String, Model.Type> entityFeatures = new TreeMap<>();
    for (String column : survey.present()) {
      ColumnFacts facts = survey.columns().get(column);
      String reason = setup.leftOut(column);
      if (facts != null && setup.mayBeUnusedWeight(column)) {
        refuseIfWeight(column, facts, survey);
      }
      if (facts != null && Setup.among(spec.entityFeatures(), column)) {
        Model.Type before =
            earlier == null || earlier.entities() == null
                ? null
                : earlier.entities().features().get(column);
        entityFeatures.put(column, before != null ? before : typeOf(spec, column, facts));
      }
      if (reason != null
          || facts == null
          || (facts.names().isEmpty() && !known.containsKey(column))) {
        leftOut.put(column, requireNonNullElse(reason, "always blank"));
      } else {
        features.add(feature(spec, column, facts, known.get(column)));
        refuseIfKey(spec, features.get(features.size() - 1), facts, survey.rows());
      }
    }
    known.values().stream()
        .filter(
            feature ->
                !survey.present().contains(feature.column())
                    && !Setup.among(survey.present(), feature.column())
                    && setup.leftOut(feature.column()) == null)
        .forEach(features::add);
    if (features.isEmpty() && spec.perEntity() == null) {
      throw badInput("No column is left as a feature: %.600s; name some with --features.", leftOut);
    }
    Model start =
        new Model(
            Model.VERSION,
            spec.label(),
            setup.key(),
            spec.offset(),
            spec.noIntercept()
                ? null
                : earlier == null
                    ? Double.valueOf(0)
                    : requireNonNullElse(earlier.intercept(), 0.0),
            features,
            null);
    if (start.vector().length > MAX_WEIGHTS) {
      throw badInput(
          "The model would have more than %,d weights; --exclude a column with many values.",
          MAX_WEIGHTS);
    }
    return new Design(
        start, entityFeatures, leftOut, survey.rows(), survey.lastShareFrom(spec.holdout()));
  }

  /**
   * A copy of the data files, or a table in memory, has lost the record of its sampling. Its weight
   * is 1 in every row but the sampled ones, which all have one greater value.
   */
  private static void refuseIfWeight(String column, ColumnFacts facts, RowSurvey survey) {
    double[] values = facts.names().stream().mapToDouble(Cells::numberOf).sorted().toArray();
    if (facts.numbers() == survey.rows() && values.length == 2 && values[0] == 1 && values[1] > 1) {
      throw badInput(
          "'%s' is 1 or %s in every row, as the weight of sampled negatives is; pass --weight %1$s"
              + " to undo that sampling, or name it in --features or --exclude if it is none.",
          column, values[1]);
    }
  }

  /** A model would learn such a column by heart, and look perfect. */
  private static void refuseIfKey(
      TrainSpec spec, Model.Feature feature, ColumnFacts facts, long rows) {
    if (feature.type() == Model.Type.CATEGORICAL
        && rows >= LEAST_ROWS_FOR_KEY
        && facts.names().size() == rows
        && !Setup.among(spec.categorical(), feature.column())) {
      throw badInput(
          "'%s' has another value in every row; name it with --key, --time or --exclude, or pass"
              + " --categorical to use it.",
          feature.column());
    }
  }

  private static Model.Type typeOf(TrainSpec spec, String column, ColumnFacts facts) {
    if (facts.lists() || Setup.among(spec.categorical(), column)) {
      return facts.lists() ? Model.Type.SPARSE : Model.Type.CATEGORICAL;
    }
    // As categories, numbers with a flaw would train without a word, and badly.
    if (facts.texts() > 0
        && (facts.numbers() + facts.numberLike() > 4 * (facts.texts() - facts.numberLike())
            || (facts.numbers() >= ColumnFacts.NUMBER_NAMES
                && facts.names().size() >= ColumnFacts.NUMBER_NAMES))) {
      throw badInput(
          "%s in '%s', which otherwise holds numbers; write them plainly, give --decimal comma"
              + " for such numbers, or pass --categorical %s.",
          facts.firstText(), column, column);
    }
    return facts.texts() > 0 ? Model.Type.CATEGORICAL : Model.Type.NUMERIC;
  }

  /** An earlier model's feature keeps its type, its scaling and its weights. */
  private static Model.Feature feature(
      TrainSpec spec, String column, ColumnFacts facts, Model.@Nullable Feature earlier) {
    Model.Type type = earlier != null ? earlier.type() : typeOf(spec, column, facts);
    if (type == Model.Type.NUMERIC) {
      // Centring would be an intercept by another name.
      double center = spec.noIntercept() ? 0 : facts.mean();
      double scale =
          Math.sqrt(
              facts.squares() / Math.max(1, facts.numbers())
                  + (facts.mean() - center) * (facts.mean() - center));
      return earlier != null
          ? earlier
          : new Model.Feature(
              column,
              type,
              new Model.Numeric(facts.mean(), center, scale > 0 ? scale : 1, 0),
              null);
    }
    if (facts.names().size() > ColumnFacts.MAX_NAMES) {
      throw badInput(
          "'%s' has more than %,d different values; pass --exclude %s, or --per-entity %s.",
          column, ColumnFacts.MAX_NAMES, column, column);
    }
    SortedMap<String, Double> weights = new TreeMap<>();
    facts.names().forEach(name -> weights.put(name, 0.0));
    weights.putAll(earlier == null ? Map.of() : requireNonNull(earlier.weights()));
    return new Model.Feature(column, type, null, weights);
  }

  Map<String, String> features() {
    return start.features().stream()
        .collect(
            Collectors.toMap(
                Model.Feature::column,
                feature ->
                    feature.type().name().toLowerCase(Locale.ROOT)
                        + (feature.weights() == null
                            ? ""
                            : ", " + feature.weights().size() + " values")));
  }

  /** A warning for each feature that passes as no key only because it repeats a little. */
  List<String> nearIds(TrainSpec spec, RowSurvey survey) {
    List<String> warnings = new ArrayList<>();
    for (Model.Feature feature : start.features()) {
      ColumnFacts facts = survey.columns().get(feature.column());
      if (facts != null
          && feature.type() == Model.Type.CATEGORICAL
          && !Setup.among(spec.categorical(), feature.column())
          && facts.names().size() >= LEAST_ROWS_FOR_KEY
          && facts.numbers() + facts.texts() < (long) LEAST_ROWS_PER_VALUE * facts.names().size()) {
        warnings.add(
            String.format(
                Locale.ROOT,
                "'%s' is nearly an id, with %,d values in %,d rows, so the model may learn rows by"
                    + " heart; pass --exclude %s, or check it with --holdout.",
                feature.column(),
                facts.names().size(),
                facts.numbers() + facts.texts(),
                feature.column()));
      }
    }
    return warnings;
  }
}
