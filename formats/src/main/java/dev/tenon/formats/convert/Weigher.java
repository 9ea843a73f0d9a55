package dev.tenon.formats.convert;

import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Shape;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Gives the rows of one input the weight that undoes their earlier samplings. */
public final class Weigher {
  private final boolean sampled;
  private final Map<String, Integer> places = new HashMap<>();
  private final ToDoubleFunction<Function<String, @Nullable Number>> weight;

  public Weigher(Shape shape) {
    sampled = !shape.lineage().samplings().isEmpty();
    shape.names().forEach(name -> places.put(name, places.size()));
    weight = shape.lineage().weight();
  }

  public static Column column(String name) {
    return new Column(name, Column.Type.DOUBLE);
  }

  /** The record is among those that the projector has in hand. */
  public double of(Projector rows, int record) throws IOException {
    if (!sampled || !rows.has(record)) {
      return 1;
    }
    IntFunction<@Nullable Object> values = rows.values(record);
    return weight.applyAsDouble(
        name -> {
          Integer place = places.get(name);
          Object value = place == null ? null : values.apply(place);
          // TFRecord has each value in a list.
          value = value instanceof List<?> list && list.size() == 1 ? list.get(0) : value;
          return value == null ? null : Cast.number(value);
        });
  }
}
