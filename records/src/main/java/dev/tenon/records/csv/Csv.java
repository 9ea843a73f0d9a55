package dev.tenon.records.csv;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import java.util.List;

/** The standard form of CSV: commas, CRLF, and quotes only where they are needed. */
public final class Csv {
  private Csv() {}

  public static void putRow(List<String> cells, Bytes out) {
    cells.forEach(cell -> putCell(cell, out));
    endRow(out);
  }

  /**
   * Appends a cell and a comma.
   *
   * @param keepSpaces whether spaces at its ends are part of the value, and so need quotes
   */
  static void putCell(Slice cell, boolean keepSpaces, Bytes out) {
    int end = cell.offset + cell.length;
    boolean quote =
        keepSpaces
            && cell.length > 0
            && (cell.array[cell.offset] == ' ' || cell.array[end - 1] == ' ');
    for (int at = cell.offset; at < end && !quote; at++) {
      byte found = cell.array[at];
      quote = found == ',' || found == '"' || found == '\n' || found == '\r';
    }
    if (quote) {
      out.put('"');
      for (int at = cell.offset; at < end; at++) {
        if (cell.array[at] == '"') {
          out.put('"');
        }
        out.put(cell.array[at]);
      }
      out.put('"');
    } else {
      out.put(cell);
    }
    out.put(',');
  }

  static void putCell(String text, Bytes out) {
    putCell(Bytes.of(text), true, out);
  }

  /** Turns the last cell's comma into a line end. */
  static void endRow(Bytes out) {
    out.length--;
    out.put('\r').put('\n');
  }
}
