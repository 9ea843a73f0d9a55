package dev.tenon.formats.csv;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Comments;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where a file's header stands, and in which dialect.
 *
 * @param row the header's row number, from 1; 0 where the options say that there is none
 * @param width of the rows
 * @param wideTitle the number of a row above the header that is as wide as the data, or 0
 * @param keyed whether the header names the key
 */
record CsvHeader(CsvDialect dialect, long row, int width, long wideTitle, boolean keyed) {
  /** Rows with content that are looked at, titles included. */
  private static final int SAMPLE_ROWS = 20;

  private record Line(CsvDialect dialect, long row, List<String> cells, int width) {
    boolean names(List<String> key) {
      return !key.isEmpty()
          && key.stream().allMatch(name -> CsvFormat.INSTANCE.find(cells, name) >= 0);
    }
  }

  /**
   * The header is the first row that names the key. With no such row, it is the first of the width
   * that most rows have, under the delimiter that splits most rows alike.
   */
  static CsvHeader find(Slice sample, List<String> key, InputSpec spec) {
    List<CsvDialect> dialects = CsvDialect.candidates(spec);
    List<List<Line>> readings =
        dialects.stream().map(dialect -> read(sample, dialect, new Comments(spec))).toList();
    Line first =
        readings.get(0).isEmpty()
            ? new Line(dialects.get(0), 1, List.of(), 1)
            : readings.get(0).get(0);
    if (!spec.header().isEmpty()) {
      Line usual =
          readings.stream()
              .flatMap(List::stream)
              .filter(line -> line.width() > 1 && line.width() == spec.header().size())
              .findFirst()
              .or(() -> likeliest(readings))
              .orElse(first);
      return new CsvHeader(usual.dialect(), 0, usual.width(), 0, false);
    }
    Line header =
        readings.stream()
            .flatMap(List::stream)
            .filter(line -> line.names(key))
            .min(Comparator.comparingLong(Line::row).thenComparingInt(line -> -line.width()))
            .or(() -> likeliest(readings))
            .orElse(first);
    // Over a single column every title is as wide as the data. There, only a number is no name.
    boolean judged =
        header.cells().size() > 1
            || (header.cells().size() == 1 && Numeral.of(header.cells().get(0)) != null);
    return new CsvHeader(
        header.dialect(),
        header.row(),
        header.width(),
        readings.get(dialects.indexOf(header.dialect())).stream()
            .filter(
                line ->
                    judged
                        && line.row() < header.row()
                        && line.cells().size() >= header.cells().size())
            .mapToLong(Line::row)
            .findFirst()
            .orElse(0),
        header.names(key));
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

  private static List<Line> read(Slice sample, CsvDialect dialect, Comments comments) {
    Window window =
        new Window(new ByteArrayInputStream(sample.array, sample.offset, sample.length), 8 << 10);
    CsvScanner scanner = new CsvScanner(window, dialect, comments);
    List<Line> lines = new ArrayList<>();
    try {
      while (lines.size() < SAMPLE_ROWS && scanner.next()) {
        if (scanner.filled() > 0 && !scanner.strayText) {
          lines.add(new Line(dialect, scanner.number, names(scanner), scanner.cells()));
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

  /** The columns' names where the options give them. */
  List<String> given(InputSpec spec) {
    return spec.header().equals(List.of("none"))
        ? IntStream.rangeClosed(1, width).mapToObj(Integer::toString).toList()
        : spec.header();
  }
}
