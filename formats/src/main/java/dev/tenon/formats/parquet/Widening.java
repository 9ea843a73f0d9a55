package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Values;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a column of one file the type that it has in its input as a whole. */
final class Widening {
  private final Column from;
  private final Column to;
  private final Reading reading;
  private final Cast cast;

  Widening(Column from, Column to, Reading reading) {
    this.from = from;
    this.to = to;
    this.reading = reading;
    cast = new Cast(reading.spec());
  }

  /** A value that does not fit becomes null, and gives its row a flaw. */
  Vector apply(Vector values, Map<Integer, String> flaws) {
    if (from.type().isSigned()
        && to.type().isSigned()
        && from.type().bits() <= to.type().bits()
        && reading.spec().nulls().isEmpty()) {
      return values;
    }
    ColumnsBuilder wider = new ColumnsBuilder(List.of(to));
    for (int row = 0; row < values.size; row++) {
      Object value = VectorValues.of(from, values, row);
      try {
        value = reading.isNull(value) ? null : value;
        refuseRounding(to, value);
        wider.add(Collections.singletonList(cast.to(to, value)));
      } catch (Cast.Misfit e) {
        flaws.put(row, String.valueOf(e.getMessage()));
        wider.add(Collections.singletonList(null));
      }
    }
    return wider.finish().column(0);
  }

  /** An integer is rounded to a double only where {@code --type} has asked for one. */
  private void refuseRounding(Column column, @Nullable Object value) {
    if (value == null || reading.spec().types().containsKey(column.name())) {
      return;
    }
    if (column.type() == Column.Type.DOUBLE
        && (value instanceof Long || value instanceof BigDecimal)) {
      Number whole = (Number) value;
      if (new BigDecimal(whole.doubleValue()).compareTo(new BigDecimal(whole.toString())) != 0) {
        throw new Cast.Misfit(column, value);
      }
    }
    for (int at = 0; at < column.fields().size(); at++) {
      Column field = column.fields().get(at);
      Collection<?> inner =
          value instanceof Map<?, ?> struct
              ? Collections.singleton(struct.get(field.name()))
              : value instanceof Values.Entries map
                  ? (at == 0 ? map.keys() : map.values())
                  : value instanceof List<?> items ? items : List.of();
      inner.forEach(item -> refuseRounding(field.named(column.name() + "." + field.name()), item));
    }
  }
}
