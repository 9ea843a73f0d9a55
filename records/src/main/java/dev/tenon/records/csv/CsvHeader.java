package dev.tenon.records.csv;

import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a file's header stands, and what parts its cells.
 *
 * @param row the header's row number, from 1
 */
record CsvHeader(char delimiter, long row) {
  private static final String DELIMITERS = ",;\t|";

  /** Rows with content that are looked at, titles included. */
  private static final int SAMPLE_ROWS = 20;

  private record Line(char delimiter, long row, List<String> cells, int width) {}

  /**
   * The header is the first row that names the key. With no such row, it is the first of the width
   * that most rows have, under the delimiter that splits most rows alike.
   */
  static CsvHeader find(Slice sample, List<String> key) {
    List<List<Line>> readings =
        DELIMITERS.chars().mapToObj(delimiter -> read(sample, (char) delimiter)).toList();
    return readings.stream()
        .flatMap(List::stream)
        .filter(
            line ->
                !key.isEmpty()
                    && key.stream()
                        .allMatch(name -> CsvFormat.INSTANCE.find(line.cells(), name) >= 0))
        .min(Comparator.comparingLong(Line::row).thenComparingInt(line -> -line.width()))
        .or(() -> likeliest(readings))
        .map(line -> new CsvHeader(line.delimiter(), line.row()))
        .orElse(new CsvHeader(',', readings.get(0).isEmpty() ? 1 : readings.get(0).get(0).row()));
  }

  private static Optional<Line> likeliest(List<List<Line>> readings) {
    Line best = null;
    long bestVotes = 0;
    for (List<Line> lines : readings) {
      for (Line line : lines) {
        long votes = lines.stream().filter(other -> other.width() == line.width()).count();
        if (line.cells().size() > 1 && votes > bestVotes) {
          best = line;
          bestVotes = votes;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private static List<Line> read(Slice sample, char delimiter) {
    Window window = Window.detached();
    window.load(sample);
    CsvScanner scanner = new CsvScanner(window, delimiter);
    List<Line> lines = new ArrayList<>();
    try {
      while (lines.size() < SAMPLE_ROWS && scanner.next()) {
        if (scanner.filled() > 0 && !scanner.strayText) {
          lines.add(new Line(delimiter, scanner.number, names(scanner), scanner.cells()));
        }
      }
    } catch (IOException e) {
      // The sample ends inside a quote, or the delimiter is wrong. The rows before it still count.
      return lines;
    }
    return lines;
  }

  static List<String> names(CsvScanner scanner) {
    return IntStream.range(0, scanner.filled())
        .mapToObj(at -> scanner.cell(at).toString().strip())
        .toList();
  }
}
