package dev.tenon.formats.input;

import dev.tenon.api.join.Format;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.jsonl.JsonLinesFormat;
import dev.tenon.formats.parquet.ParquetFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.tfrecord.TfRecordFormat;
import java.util.List;

/** The formats that Tenon knows. A new one is registered here. */
public final class Formats {
  /** In the order in which they are asked whether they recognise a file. */
  private static final List<RowFormat> ALL =
      List.of(
          ParquetFormat.INSTANCE,
          TfRecordFormat.INSTANCE,
          JsonLinesFormat.INSTANCE,
          CsvFormat.INSTANCE);

  private Formats() {}

  public static RowFormat of(Format name) {
    return ALL.stream().filter(format -> format.name() == name).findFirst().orElseThrow();
  }

  static RowFormat recognise(byte[] head) {
    return ALL.stream().filter(format -> format.recognises(head)).findFirst().orElseThrow();
  }

  /** Of a head that has been turned into UTF-8. */
  static RowFormat recogniseText(byte[] head) {
    return ALL.stream()
        .filter(format -> format.isText() && format.recognises(head))
        .findFirst()
        .orElseThrow();
  }
}
