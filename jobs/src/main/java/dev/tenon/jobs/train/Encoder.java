package dev.tenon.jobs.train;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;

/** Turns rows into places and values in a model's vector. */
final class Encoder {
  private final Model model;
  private final double[] vector;
  private final int[] firsts;
  private final List<Map<String, Integer>> places = new ArrayList<>();

  interface Sink {
    void add(int place, double value);
  }

  Encoder(Model model) {
    this.model = model;
    vector = model.vector();
    firsts = new int[model.features().size()];
    int next = 1;
    for (Model.Feature feature : model.features()) {
      Map<String, Integer> named = new HashMap<>();
      firsts[places.size()] = next;
      for (String name : feature.weights() == null ? Set.of("") : feature.weights().keySet()) {
        named.put(name, next++);
      }
      places.add(named);
    }
  }

  void encode(Row row, Sink sink) {
    if (model.intercept() != null) {
      sink.add(0, 1);
    }
    for (int at = 0; at < firsts.length; at++) {
      Model.Feature feature = model.features().get(at);
      Model.Numeric numeric = feature.numeric();
      if (numeric != null) {
        sink.add(
            firsts[at],
            (row.number(feature.column(), numeric.blank()) - numeric.center()) / numeric.scale());
      } else {
        Map<String, Integer> named = places.get(at);
        values(
            row,
            feature.column(),
            feature.type(),
            (name, value) -> {
              Integer place = named.get(name);
              place = place != null ? place : named.get(Spelling.among(named::containsKey, name));
              if (place != null) {
                sink.add(place, value);
              } else if (feature.type() == Model.Type.CATEGORICAL) {
                row.noteUnseen(feature.column(), name);
              }
            });
      }
    }
  }

  /** A column's named values, as they are. A number has the empty name, and a blank has none. */
  static void values(Row row, String column, Model.Type type, ObjDoubleConsumer<String> sink) {
    Object value = row.get(column);
    if (value == null) {
      return;
    }
    switch (type) {
      case NUMERIC -> sink.accept("", row.number(column, 0));
      case CATEGORICAL -> sink.accept(row.cells(column).name(row.at), 1);
      case SPARSE -> row.tokens(value, sink);
    }
  }

  double offset(Row row) {
    return model.offset() == null ? 0 : row.number(model.offset(), 0);
  }

  /** The log-odds by the global model, with the row's offset. */
  double margin(Row row) {
    double[] sum = {offset(row)};
    encode(row, (place, value) -> sum[0] += vector[place] * value);
    return sum[0];
  }
}
