package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code model.json}: all that scoring needs.
 *
 * @param intercept null for a model with none
 * @param entities null unless there are per-entity models
 */
record Model(
    int version,
    String label,
    List<String> key,
    @Nullable String offset,
    @Nullable Double intercept,
    List<Feature> features,
    @Nullable Entities entities) {
  /** Of the model, its entities' files and the report. */
  static final int VERSION = 1;

  static final String FILE = "model.json";

  enum Type {
    NUMERIC,
    CATEGORICAL,
    SPARSE
  }

  /**
   * A column's part in the score. A blank or unseen category, or sparse name, adds nothing.
   *
   * @param numeric null for the other types
   * @param weights by category or sparse name; null for a number
   */
  record Feature(
      String column,
      Type type,
      @Nullable Numeric numeric,
      @Nullable SortedMap<String, Double> weights) {}

  /** Adds {@code weight * (x - center) / scale}, where a blank x is {@code blank}. */
  record Numeric(double blank, double center, double scale, double weight) {}

  /**
   * Where the per-entity models lie.
   *
   * @param files beside this one, with a line of JSON for each entity
   */
  record Entities(String column, Map<String, Type> features, List<String> files) {}

  /** The path is the file's, or its folder's. */
  static Path fileAt(Storage storage, String path) {
    return storage.isFolder(Path.of(path)) ? Path.of(path).resolve(FILE) : Path.of(path);
  }

  static Model read(Storage storage, Path file) throws IOException {
    JsonNode stored =
        storage
            .readJson(file, JsonNode.class)
            .orElseThrow(() -> badInput("%s does not exist; name the --out of a training.", file));
    if (stored.path("version").asInt() != VERSION || !stored.path("features").isArray()) {
      throw badInput("%s is no model, or was written by a newer Tenon.", file);
    }
    return Json.of(stored).as(Model.class);
  }

  /** The intercept, and then each feature's weights in order. */
  double[] vector() {
    return DoubleStream.concat(
            DoubleStream.of(requireNonNullElse(intercept, 0.0)),
            features.stream()
                .flatMap(
                    feature ->
                        feature.numeric() != null
                            ? Stream.of(feature.numeric().weight())
                            : requireNonNull(feature.weights()).values().stream())
                .mapToDouble(weight -> weight))
        .toArray();
  }

  Model with(double[] vector) {
    List<Feature> changed = new ArrayList<>();
    int at = 1;
    for (Feature feature : features) {
      Numeric old = feature.numeric();
      SortedMap<String, Double> weights =
          old == null ? new TreeMap<>(requireNonNull(feature.weights())) : new TreeMap<>();
      for (Map.Entry<String, Double> weight : weights.entrySet()) {
        weight.setValue(vector[at++]);
      }
      changed.add(
          new Feature(
              feature.column(),
              feature.type(),
              old == null
                  ? null
                  : new Numeric(old.blank(), old.center(), old.scale(), vector[at++]),
              old == null ? weights : null));
    }
    return new Model(
        version, label, key, offset, intercept == null ? null : vector[0], changed, entities);
  }

  Model with(Entities added) {
    return new Model(version, label, key, offset, intercept, features, added);
  }

  /** The columns that a score is computed from. */
  List<String> columns() {
    return Stream.of(
            features.stream().map(Feature::column),
            Stream.ofNullable(offset),
            entities == null
                ? Stream.<String>of()
                : Stream.concat(
                    Stream.of(entities.column()), entities.features().keySet().stream()))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }
}
