package dev.tenon.formats.csv;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Comments;
import dev.tenon.storage.bytes.Slice;
import java.nio.file.Path;
import java.util.List;

/** The lines at the top of a file that are comments, or look like them. */
record CsvPreamble(Comments comments, List<String> lines) {
  /** The logs of CloudFront and IIS name their columns so, and have no header. */
  private static final String FIELDS = "#Fields:";

  private static final int LOOKED_AT_BYTES = 16 << 10;

  static CsvPreamble of(Slice sample, Comments comments) {
    Slice top = new Slice();
    top.set(sample.array, sample.offset, Math.min(sample.length, LOOKED_AT_BYTES));
    return new CsvPreamble(comments, top.toString().lines().takeWhile(comments::resemble).toList());
  }

  /**
   * The columns' names, or none if no line lists them. Such a line is refused unless it is skipped.
   */
  List<String> fields(Path file) {
    for (String line : lines) {
      if (line.startsWith(FIELDS)) {
        if (comments.suspect(line).isPresent()) {
          throw badInput(
              "%s, row %d, names the columns in a comment, '%.60s'; pass --comment '#' to take them"
                  + " from there.",
              file, lines.indexOf(line) + 1, line);
        }
        return List.of(line.substring(FIELDS.length()).strip().split("\\s+"));
      }
    }
    return List.of();
  }

  /**
   * With no header above it, a comment that happens to have a row's width would pass as one. A
   * value such as {@code #fff} has no space after its mark.
   */
  void refuseAsRow(Path file, String firstColumn) {
    String first = lines.isEmpty() ? "" : lines.get(0);
    comments
        .suspect(first)
        .filter(mark -> first.startsWith(mark + " ") || first.startsWith(mark + firstColumn + ","))
        .ifPresent(
            mark -> {
              throw badInput(
                  "%s, row 1, looks like a comment, '%.60s'; pass --comment '%s' to skip such"
                      + " lines, or --comment none if they are rows.",
                  file, first, mark);
            });
  }
}
