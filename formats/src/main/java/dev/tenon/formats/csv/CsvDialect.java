package dev.tenon.formats.csv;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import java.util.List;

/**
 * How a file parts and protects its cells.
 *
 * @param quotes false if a quote is a character like any other
 * @param backslash whether, inside quotes, a backslash protects a quote or another backslash
 */
record CsvDialect(char delimiter, boolean quotes, boolean backslash) {
  static final CsvDialect STANDARD = new CsvDialect(',', true, false);

  /** Hive parts cells with the last one. */
  private static final String DELIMITERS = ",;\t|\u0001";

  /** All that the options leave open, the likeliest first. */
  static List<CsvDialect> candidates(InputSpec spec) {
    return requireNonNullElse(spec.separator(), DELIMITERS)
        .chars()
        .mapToObj(
            delimiter ->
                new CsvDialect(
                    (char) delimiter,
                    !"none".equals(spec.quote()),
                    "backslash".equals(spec.escape())))
        .toList();
  }

  /** Programs that part cells with these often write no quotes at all. */
  boolean oftenUnquoted() {
    return delimiter != ',' && delimiter != ';';
  }
}
