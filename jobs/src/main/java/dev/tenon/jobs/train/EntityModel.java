package dev.tenon.jobs.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;

/**
 * One line of an entities' file. A weight is named for its column and, after {@code =}, its
 * category or sparse name. Values are not scaled.
 */
record EntityModel(String entity, double intercept, SortedMap<String, Double> weights) {
  /** Goes through the entities of the model that lies at a file. */
  static void each(Storage storage, Path modelFile, Model model, Consumer<EntityModel> visitor)
      throws IOException {
    for (String name : model.entities() == null ? List.<String>of() : model.entities().files()) {
      try (BufferedReader lines =
          new BufferedReader(
              new InputStreamReader(
                  storage.read(storage.describe(modelFile.resolveSibling(name)).toPath()),
                  UTF_8))) {
        lines.lines().forEach(line -> visitor.accept(Json.parse(line, EntityModel.class)));
      }
    }
  }

  static void features(Row row, Map<String, Model.Type> columns, ObjDoubleConsumer<String> sink) {
    columns.forEach(
        (column, type) ->
            Encoder.values(
                row,
                column,
                type,
                (name, value) -> sink.accept(prefix(column, type) + name, value)));
  }

  private static String prefix(String column, Model.Type type) {
    return type == Model.Type.NUMERIC ? column : column + "=";
  }

  /** What it adds to the global model's log-odds. */
  double margin(Row row, Map<String, Model.Type> columns) {
    double[] sum = {intercept};
    columns.forEach(
        (column, type) -> {
          String prefix = prefix(column, type);
          Encoder.values(
              row,
              column,
              type,
              (name, value) -> {
                String known = Spelling.among(each -> weights.containsKey(prefix + each), name);
                sum[0] += weights.getOrDefault(prefix + known, 0.0) * value;
              });
        });
    return sum[0];
  }
}
