package dev.tenon.formats.rows;

import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Gives the rows of one input the weight that undoes their earlier samplings. For one thread. */
public final class Weigher {
  private final RowFormat.@Nullable ValueReader reader;
  private final Map<String, Integer> places = new HashMap<>();
  private final ToDoubleFunction<Function<String, @Nullable Number>> weight;

  public Weigher(RowFormat format, Shape shape) {
    reader = shape.lineage().samplings().isEmpty() ? null : format.valueReader(shape);
    shape.names().forEach(name -> places.put(name, places.size()));
    weight = shape.lineage().weight();
  }

  public static Column column(String name) {
    return new Column(name, Column.Type.DOUBLE);
  }

  /** Whether the input has not been sampled, so that every weight is 1. */
  public boolean isIdle() {
    return reader == null;
  }

  public double of(Slice row) throws IOException {
    if (reader == null) {
      return 1;
    }
    List<@Nullable Object> values = reader.read(row);
    return weight.applyAsDouble(
        name -> {
          Integer place = places.get(name);
          Object value = place == null ? null : values.get(place);
          // TFRecord has each value in a list.
          value = value instanceof List<?> list && list.size() == 1 ? list.get(0) : value;
          return value == null ? null : Cast.number(value);
        });
  }
}
