package dev.tenon.records;

import dev.tenon.api.join.Format;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Features;

/**
 * The format and columns of one side's rows. A TFRecord side lists its features only where they
 * were surveyed.
 */
public record Shape(Format format, List<Column> columns) {
  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** A row of this shape with only these values. CSV takes those that it has a column for. */
  public void makeRow(Map<String, Slice> values, Bytes out) {
    List<String> names = names();
    if (format == Format.CSV) {
      Slice[] cells = new Slice[names.size()];
      Arrays.fill(cells, new Slice());
      values.forEach(
          (name, value) -> {
            int at = Column.find(format, names, name);
            if (at >= 0) {
              cells[at] = value;
            }
          });
      for (Slice cell : cells) {
        Csv.putCell(cell, true, out);
      }
      out.length--;
      return;
    }
    Features.Builder features = Features.newBuilder();
    values.forEach(
        (name, value) -> {
          int at = names.indexOf(name);
          Column.Type usual = at < 0 ? Column.Type.NONE : columns.get(at).type();
          features.putFeature(
              name,
              Examples.feature(
                  Collections.max(List.of(usual, Column.typeOf(value.toString()))), value));
        });
    out.put(TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray()));
  }
}
