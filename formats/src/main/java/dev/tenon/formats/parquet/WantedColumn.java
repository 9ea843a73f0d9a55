package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.StoredValues;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One column that a reader has asked for. Keys and times are taken from its vector, with no object
 * made.
 */
final class WantedColumn {
  /** The place of the column that it lies in, or -1. */
  final int root;

  final Column column;

  /** The path from that column to it, or null if it is that column. */
  final @Nullable String inside;

  private final Slice view = new Slice();
  private final Bytes text = new Bytes();

  WantedColumn(List<Column> columns, String path) {
    root =
        Column.find(columns, path).isEmpty()
            ? -1
            : Projection.rootOf(columns.stream().map(Column::name).toList(), path);
    column = root < 0 ? new Column(path, Column.Type.NONE) : columns.get(root);
    inside = column.name().equals(path) ? null : path.substring(column.name().length() + 1);
  }

  private int entry(Batch batch, int row) {
    return root < 0 ? Vector.NULL : batch.column(root).entry(row);
  }

  private long number(Batch batch, int entry) {
    return ((Numbers) batch.column(root).store).get(entry);
  }

  @Nullable Slice value(Batch batch, int row) {
    int entry = entry(batch, row);
    if (entry < 0) {
      return text.clear();
    }
    if (column.type() == Column.Type.TEXT) {
      return ((Texts) batch.column(root).store).view(entry, view);
    }
    long integer = integer(batch, row);
    return integer != Rows.NO_INTEGER
        ? text.clear().putDecimal(integer)
        : Values.key(get(batch, row), text);
  }

  long integer(Batch batch, int row) {
    int entry = entry(batch, row);
    if (entry < 0 || !column.type().isInteger()) {
      return Rows.NO_INTEGER;
    }
    long number = number(batch, entry);
    return number < 0 && column.type() == Column.Type.UINT64 ? Rows.NO_INTEGER : number;
  }

  boolean time(Batch batch, int row, Times times) {
    int entry = entry(batch, row);
    if (entry < 0) {
      return false;
    }
    if (column.type() == Column.Type.TIMESTAMP || column.type() == Column.Type.TIMESTAMP_UTC) {
      long time = number(batch, entry);
      long unit = StoredValues.perSecond(column);
      return StoredValues.isInfinite(column, time)
          ? times.read(get(batch, row))
          : times.readInstant(
              Math.floorDiv(time, unit),
              StoredValues.nanosOf(time, unit),
              column.type() == Column.Type.TIMESTAMP_UTC);
    }
    long integer = integer(batch, row);
    return integer != Rows.NO_INTEGER ? times.read(integer) : times.read(get(batch, row));
  }

  @Nullable Object get(Batch batch, int row) {
    Object value = root < 0 ? null : VectorValues.of(column, batch.column(root), row);
    return inside != null && value instanceof Map<?, ?> struct
        ? Values.find(struct, inside)
        : value;
  }
}
