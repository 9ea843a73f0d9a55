package dev.tenon.records.rows;

import dev.tenon.api.join.Format;
import java.util.List;

/**
 * The format and columns of one side's rows. A TFRecord side lists its features only where they
 * were surveyed.
 */
public record Shape(Format format, List<Column> columns) {
  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }
}
