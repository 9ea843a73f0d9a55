package dev.tenon.formats.parquet;

import com.google.protobuf.ByteString;
import dev.tenon.formats.convert.StoredValues;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Column;
import java.util.List;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** What a row group's statistics say of a column. */
final class GroupBounds {
  private GroupBounds() {}

  /**
   * The path may lead into structs. The library has dropped the statistics that it knows to be
   * unsound.
   */
  static Bounds of(BlockMetaData group, Column column, String path) {
    List<ColumnChunkMetaData> chunks =
        group.getColumns().stream()
            .filter(chunk -> chunk.getPath().toDotString().equals(path))
            .toList();
    Statistics<?> statistics =
        chunks.size() == 1 && !column.type().isNested() ? chunks.get(0).getStatistics() : null;
    if (statistics == null) {
      return Bounds.UNKNOWN;
    }
    boolean counted = statistics.isNumNullsSet();
    if (counted && contradicts(statistics, group.getRowCount())) {
      return Bounds.UNKNOWN;
    }
    // A NaN is greater than any number in a condition, and statistics leave it out.
    boolean bounded = statistics.hasNonNullValue() && column.type() != Column.Type.INT96;
    return new Bounds(
        bounded ? valueOf(column, statistics.genericGetMin()) : null,
        bounded && !column.type().isFloating() ? valueOf(column, statistics.genericGetMax()) : null,
        !counted || statistics.getNumNulls() > 0,
        !counted || statistics.getNumNulls() < group.getRowCount());
  }

  /** Polars can count more nulls than there are, even beside a least and a greatest value. */
  private static boolean contradicts(Statistics<?> statistics, long rows) {
    return statistics.getNumNulls() > rows
        || (statistics.getNumNulls() == rows && statistics.hasNonNullValue());
  }

  private static @Nullable Object valueOf(Column column, Object stored) {
    if (stored instanceof Binary bytes) {
      // A bound that was cut short in the middle of a character is no text.
      Object value =
          column.type() == Column.Type.TEXT || column.type() == Column.Type.DECIMAL
              ? StoredValues.ofBytes(column, ByteString.copyFrom(bytes.getBytes()))
              : null;
      return value instanceof ByteString ? null : value;
    }
    if (stored instanceof Integer || stored instanceof Long) {
      long number = ((Number) stored).longValue();
      Object value =
          StoredValues.ofNumber(
              column, column.type() == Column.Type.UINT32 ? number & 0xffffffffL : number);
      // A time beyond a day is a text, which sorts otherwise.
      return value instanceof String ? null : value;
    }
    return stored;
  }
}
