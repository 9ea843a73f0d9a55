package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the row of totals that spreadsheets end with, which would double every sum. It is
 * refused where it adds up the rows above it. Otherwise it may well be data, and gets a warning.
 */
final class TotalRow {
  private static final int TAIL_BYTES = 4096;

  /** Spreadsheets come by the few, and a look at each of many blocks would take long. */
  private static final int FILES = 32;

  /** A spreadsheet adds up numbers with more digits than it shows. */
  private static final double ROUNDING = 0.005;

  private static final String NAMES = "((grand |sub)?totals?|sum|summe|gesamt|合计)";
  private static final Pattern NAME = Pattern.compile("(?iu)\\h*" + NAMES + "[: ]*");
  private static final Pattern LAST_ROW =
      Pattern.compile("(?iu)\\v[\\h\",;|]*" + NAMES + "[: \"]*[\\t,;|]\\V*[\\s,;|]*\\z");

  private final Storage storage;
  private final AggregateSpec spec;
  private final Reading reading;

  /** The reading is that of the scans. */
  TotalRow(Storage storage, AggregateSpec spec, Reading reading) {
    this.storage = storage;
    this.spec = spec;
    this.reading = reading;
  }

  /** Returns the warning, if there is one. */
  @Nullable String check(Stream<InputFile> files) throws IOException {
    String warning = null;
    for (InputFile file : files.distinct().limit(FILES).toList()) {
      try (InputStream in = storage.read(file.toPath(), Math.max(0, file.size() - TAIL_BYTES))) {
        Matcher row = LAST_ROW.matcher(new String(in.readNBytes(TAIL_BYTES), UTF_8));
        if (row.find() && isCounted(file) && warning == null) {
          warning =
              file.path()
                  + " ends with a row named '"
                  + row.group(1)
                  + "', which is not the sum of the others and is read as data; if it is none,"
                  + " delete it or leave it out with --where.";
        }
      }
    }
    return warning;
  }

  /**
   * Whether a row with such a name is counted among others. One that is a sum of others is refused.
   */
  private boolean isCounted(InputFile file) throws IOException {
    boolean counted = false;
    Map<String, Double> sums = new HashMap<>();
    try (Rows rows = RowFiles.open(storage, file.toPath(), reading)) {
      Query query = new Query(spec, reading, rows, new BitSet());
      while (rows.next()) {
        Map<String, @Nullable Object> cells = rows.flaw() == null ? rows.fields() : Map.of();
        Map<String, Double> numbers = numbers(cells, query.numerals);
        List<String> names =
            cells.keySet().stream()
                .filter(column -> NAME.matcher(Values.text(cells.get(column))).matches())
                .toList();
        if (names.isEmpty()) {
          numbers.forEach((column, number) -> sums.merge(column, number, Double::sum));
        } else if (query.counts() && !spec.groupBy().contains(names.get(0))) {
          counted = true;
          if (addsUp(numbers, sums)) {
            throw badInput(
                "%s is named '%s' and adds up the rows above it, so it would count them twice;"
                    + " delete it, or give --where \"%s is distinct from '%2$s'\".",
                rows.where(), Values.text(cells.get(names.get(0))), quoted(names.get(0)));
          }
        }
      }
    }
    return counted;
  }

  private static String quoted(String column) {
    return column.matches("[A-Za-z_]\\w*") ? column : "\\\"" + column + "\\\"";
  }

  private static Map<String, Double> numbers(Map<String, @Nullable Object> cells, Numerals reader) {
    Map<String, Double> numbers = new HashMap<>();
    Exact number = new Exact();
    cells.forEach(
        (column, cell) -> {
          String text = Values.text(cell);
          if (!text.isBlank() && reader.read(Bytes.of(text), number) == null) {
            numbers.put(column, number.value().doubleValue());
          }
        });
    return numbers;
  }

  private static boolean addsUp(Map<String, Double> row, Map<String, Double> sums) {
    return row.entrySet().stream()
        .anyMatch(
            cell ->
                Math.abs(cell.getValue() - sums.getOrDefault(cell.getKey(), 0.0))
                    < ROUNDING * Math.abs(cell.getValue()));
  }
}
