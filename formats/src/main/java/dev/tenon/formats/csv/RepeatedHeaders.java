package dev.tenon.formats.csv;

import dev.tenon.formats.rows.WindowRows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header again among the rows. Files that were put together with {@code cat} have one
 * header each, and perhaps a byte order mark.
 */
final class RepeatedHeaders {
  private final List<String> sorted;

  /** By a name's first byte, a bit for its length. Every row is held against this alone. */
  private final long[] lengths = new long[256];

  RepeatedHeaders(List<String> names) {
    sorted = folded(names);
    names.stream().map(Bytes::of).forEach(name -> lengths[initial(name)] |= 1L << name.length);
  }

  private static int initial(Slice cell) {
    return cell.length == 0 ? 0 : (cell.array[cell.offset] | 0x20) & 0xff;
  }

  /** Under a single name, a value in another letter case is more likely than a header. */
  private static List<String> folded(List<String> names) {
    return names.size() == 1
        ? names
        : names.stream().map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList();
  }

  /** Returns false for nearly all cells of which {@link #mayHave} would. */
  boolean resembles(byte first, int length) {
    return first < 0 || (lengths[first | 0x20] & 1L << length) != 0;
  }

  /** Returns false only if no header has this cell, be it the first with its byte order mark. */
  boolean mayHave(Slice cell) {
    return WindowRows.markAt(cell.array, cell.offset, cell.offset + cell.length) > 0
        || (mayBeName(cell) && sorted.stream().anyMatch(cell.toString()::equalsIgnoreCase));
  }

  private boolean mayBeName(Slice cell) {
    return (lengths[initial(cell)] & 1L << cell.length) != 0;
  }

  /** The current row's cells if they are the header's names, in any order; else null. */
  @Nullable List<String> namesIn(CsvScanner row) {
    if (row.cells() < sorted.size()) {
      return null;
    }
    Slice first = row.trimmed(0);
    if (!mayBeName(first)
        && WindowRows.markAt(first.array, first.offset, first.offset + first.length) == 0) {
      return null;
    }
    for (int at = 1; at < sorted.size(); at++) {
      if (!mayBeName(row.trimmed(at))) {
        return null;
      }
    }
    List<String> cells = new ArrayList<>(CsvHeader.names(row));
    cells.set(0, cells.get(0).replaceFirst("^\uFEFF\"?(.*?)\"?$", "$1"));
    return folded(cells).equals(sorted) ? cells : null;
  }
}
