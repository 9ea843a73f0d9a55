package dev.tenon.formats.csv;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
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
   * @param isText whether it needs quotes to keep spaces at its ends, and not to be read as a null
   */
  static void putCell(Slice cell, boolean isText, Bytes out) {
    int end = cell.offset + cell.length;
    boolean quote =
        isText
            && cell.length > 0
            && (cell.array[cell.offset] == ' ' || cell.array[end - 1] == ' ' || spellsNull(cell));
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
    // An empty line would be no row.
    if (out.length == 0 || out.array[out.length - 1] == '\n') {
      out.put('\\').put('N');
    }
    out.put('\r').put('\n');
  }

  /** Whether it is {@code \N}, or {@code NULL} in any case. Without quotes, those are nulls. */
  static boolean spellsNull(Slice cell) {
    return cell.length == 2
        ? cell.array[cell.offset] == '\\' && cell.array[cell.offset + 1] == 'N'
        : cell.length == 4
            && ((int) Bytes.INT.get(cell.array, cell.offset) | 0x20202020)
                == ('n' | 'u' << 8 | 'l' << 16 | 'l' << 24);
  }
}
