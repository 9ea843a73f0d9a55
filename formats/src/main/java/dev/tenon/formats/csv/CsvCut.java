package dev.tenon.formats.csv;

import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Words;
import java.util.List;
import java.util.stream.Stream;

/**
 * One reading of bytes from the middle of a CSV file, which begin either inside quotes or outside
 * them. Under the wrong one, quotes open and close in the middle of cells, and rows have the wrong
 * width.
 *
 * @param start of the first row, or -1 if none starts in these bytes
 * @param faults how often the bytes contradict this reading
 */
record CsvCut(int start, int faults) {
  /** Both readings only if the bytes fit them equally well. */
  static List<Integer> possibleStarts(Slice sample, CsvDialect dialect, int width) {
    int end = sample.offset + sample.length;
    if (!dialect.quotes() || Words.indexOf(sample.array, sample.offset, end, '"') == end) {
      // Without a quote there is one reading, and the first line shows its start.
      int line = Math.min(end, Words.indexOf(sample.array, sample.offset, end, '\n') + 2);
      int start =
          read(Slice.of(sample.array, sample.offset, line - sample.offset), dialect, width, false)
              .start;
      return start < 0 ? List.of() : List.of(start);
    }
    List<CsvCut> cuts =
        Stream.of(false, true)
            .map(quoted -> read(sample, dialect, width, quoted))
            .filter(cut -> cut.start >= 0)
            .toList();
    int fewest = cuts.stream().mapToInt(CsvCut::faults).min().orElse(0);
    return cuts.stream().filter(cut -> cut.faults == fewest).map(CsvCut::start).toList();
  }

  private static CsvCut read(Slice sample, CsvDialect dialect, int width, boolean startsQuoted) {
    byte delimiter = (byte) dialect.delimiter();
    byte[] bytes = sample.array;
    boolean quoted = startsQuoted;
    int start = -1;
    int faults = 0;
    int cells = 1;
    for (int at = sample.offset, end = at + sample.length - 1; at < end; at++) {
      byte found = bytes[at];
      if (found == '\\' && quoted && dialect.backslash()) {
        at++;
      } else if (found == '"' && dialect.quotes()) {
        boolean fits =
            quoted
                ? borders(bytes[at + 1], delimiter)
                : at == sample.offset || borders(bytes[at - 1], delimiter);
        faults += fits ? 0 : 1;
        // A quote in the middle of a plain cell opens nothing.
        quoted = !quoted && fits;
      } else if (!quoted && found == delimiter) {
        cells++;
      } else if (!quoted && (found == '\n' || (found == '\r' && bytes[at + 1] != '\n'))) {
        faults += start >= 0 && cells != width && cells > 1 ? 1 : 0;
        start = start < 0 ? at + 1 - sample.offset : start;
        cells = 1;
      }
    }
    return new CsvCut(start, faults);
  }

  /** Whether a quote may stand beside this byte at a cell's edge. */
  private static boolean borders(byte other, byte delimiter) {
    return other == delimiter || other == '"' || other == '\n' || other == '\r' || other == ' ';
  }
}
