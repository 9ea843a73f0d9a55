package dev.tenon.records.parquet;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A packed row in hand, and its wanted values. Keys and times are taken from the bytes, with no
 * object made.
 */
final class PackedRow {
  final Bytes bytes = new Bytes();

  /** Of each column's value. */
  final int[] starts;

  private final Wanted[] wanted;
  private final Slice none = new Slice();

  /**
   * @param root the place of the column that it lies in, or -1
   * @param inside the path from that column to it, or null if it is that column
   */
  private record Wanted(int root, Column column, @Nullable String inside, Slice view, Bytes text) {
    boolean is(Column.Type type) {
      return inside == null && column.type() == type;
    }
  }

  PackedRow(List<Column> columns, List<String> paths) {
    starts = new int[columns.size()];
    List<String> names = columns.stream().map(Column::name).toList();
    wanted =
        paths.stream()
            .map(
                path -> {
                  int root =
                      Column.find(columns, path).isEmpty() ? -1 : Projection.rootOf(names, path);
                  Column column = root < 0 ? new Column(path, Column.Type.NONE) : columns.get(root);
                  return new Wanted(
                      root,
                      column,
                      column.name().equals(path)
                          ? null
                          : path.substring(column.name().length() + 1),
                      new Slice(),
                      new Bytes());
                })
            .toArray(Wanted[]::new);
  }

  boolean has(int column) {
    return wanted[column].root >= 0;
  }

  private boolean isNull(Wanted one) {
    return one.root < 0 || bytes.array[starts[one.root]] == Packed.NULL;
  }

  @Nullable Slice value(int column) {
    Wanted one = wanted[column];
    if (isNull(one)) {
      return none;
    }
    if (one.is(Column.Type.TEXT)) {
      one.view.set(
          bytes.array,
          Packed.content(starts[one.root]),
          Packed.count(bytes.array, starts[one.root]));
      return one.view;
    }
    long integer = integer(column);
    return integer != Rows.NO_INTEGER
        ? one.text.clear().putDecimal(integer)
        : Values.key(get(column), one.text);
  }

  long integer(int column) {
    Wanted one = wanted[column];
    if (isNull(one) || !one.column.type().isInteger()) {
      return Rows.NO_INTEGER;
    }
    long number = Packed.number(bytes.array, starts[one.root]);
    return number < 0 && one.column.type() == Column.Type.UINT64 ? Rows.NO_INTEGER : number;
  }

  boolean time(int column, Times times) {
    Wanted one = wanted[column];
    if (isNull(one)) {
      return false;
    }
    if (one.is(Column.Type.TIMESTAMP) || one.is(Column.Type.TIMESTAMP_UTC)) {
      long time = Packed.number(bytes.array, starts[one.root]);
      long unit = PackedValues.perSecond(one.column);
      return PackedValues.isInfinite(one.column, time)
          ? times.read(get(column))
          : times.readInstant(
              Math.floorDiv(time, unit),
              PackedValues.nanosOf(time, unit),
              one.is(Column.Type.TIMESTAMP_UTC));
    }
    long integer = integer(column);
    return integer != Rows.NO_INTEGER ? times.read(integer) : times.read(get(column));
  }

  @Nullable Object get(int column) {
    Wanted one = wanted[column];
    Object value =
        isNull(one) ? null : PackedValues.read(one.column, bytes.array, starts[one.root]);
    return one.inside != null && value instanceof Map<?, ?> struct
        ? Values.find(struct, one.inside)
        : value;
  }
}
