package dev.tenon.formats.convert;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a batch from rows of {@link Values}, which have been {@link Cast} to its columns. */
public final class ColumnsBuilder {
  final List<VectorBuilder> vectors;
  int rows;
  private final List<Column> columns;

  /** The rows of a nested value's fields. A struct has one. */
  private record Items(List<List<@Nullable Object>> rows) {}

  public ColumnsBuilder(List<Column> columns) {
    this.columns = columns;
    vectors = columns.stream().map(VectorBuilder::new).toList();
  }

  public static Batch row(List<Column> columns, List<? extends @Nullable Object> values) {
    ColumnsBuilder one = new ColumnsBuilder(columns);
    one.add(values);
    return one.finish();
  }

  /** If it throws a {@link Cast.Misfit}, it has added nothing of the row. */
  public void add(List<? extends @Nullable Object> values) {
    addStored(stored(columns, values));
  }

  private static List<@Nullable Object> stored(
      List<Column> columns, List<? extends @Nullable Object> values) {
    List<@Nullable Object> row = new ArrayList<>(columns.size());
    for (int at = 0; at < columns.size(); at++) {
      row.add(stored(columns.get(at), values.get(at)));
    }
    return row;
  }

  private static @Nullable Object stored(Column column, @Nullable Object value) {
    return value == null
        ? null
        : column.type().isNested() ? items(column, value) : StoredValues.stored(column, value);
  }

  /** Adds one value of a row, which the caller counts once it has added all. */
  void add(int column, @Nullable Object value) {
    addStored(vectors.get(column), stored(columns.get(column), value));
  }

  private static Items items(Column column, Object value) {
    List<Column> fields = column.fields();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    if (value instanceof Map<?, ?> struct) {
      rows.add(
          stored(
              fields,
              fields.stream().<@Nullable Object>map(field -> struct.get(field.name())).toList()));
    } else if (value instanceof Values.Entries map) {
      for (int at = 0; at < map.keys().size(); at++) {
        rows.add(
            stored(
                fields, Arrays.<@Nullable Object>asList(map.keys().get(at), map.values().get(at))));
      }
    } else {
      for (Object item : (List<?>) value) {
        rows.add(stored(fields, Collections.singletonList(item)));
      }
    }
    return new Items(rows);
  }

  private void addStored(List<@Nullable Object> row) {
    for (int at = 0; at < row.size(); at++) {
      addStored(vectors.get(at), row.get(at));
    }
    rows++;
  }

  private static void addStored(VectorBuilder vector, @Nullable Object value) {
    if (value instanceof Long number) {
      vector.add(number);
    } else if (value instanceof byte[] bytes) {
      vector.add(bytes, 0, bytes.length);
    } else if (value instanceof Items items) {
      items.rows.forEach(requireNonNull(vector.fields)::addStored);
      vector.endNested();
    } else {
      vector.addNull();
    }
  }

  /** The builder must not be used after this. */
  public Batch finish() {
    return new Batch(vectors.stream().map(VectorBuilder::finish).toList(), rows);
  }
}
