package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A cursor over a batch of an input's rows, whose columns are asked for by name. */
final class Row {
  private static final Pattern BETWEEN_TOKENS = Pattern.compile("[\\s,\\[\\]\"]+");

  /** These are all columns that a row of the batch has, under the file's names. */
  final Map<String, Cells> columns;

  final int size;

  /** The current row. */
  int at;

  private final OpenFile file;
  private final IntFunction<String> places;
  private final long[] numbers;
  private final Map<String, Cells> asked = new HashMap<>();

  /** What all batches of a file share. */
  record OpenFile(Rows rows, Cells.TextRules rules, Notes notes) {
    /** Whether its cells are text under a header. */
    boolean isHeaded() {
      return rows.format() != null && rows.format().hasHeader();
    }
  }

  /** The function names a row in a message, and the array has each row's number in its file. */
  Row(OpenFile file, Map<String, Cells> columns, IntFunction<String> places, long[] numbers) {
    this.file = file;
    this.columns = columns;
    this.places = places;
    this.numbers = numbers;
    size = numbers.length;
  }

  String where() {
    return places.apply(at);
  }

  void noteUnseen(String column, String category) {
    file.notes.add(Note.Kind.UNSEEN_CATEGORY, column, file.rows.file(), numbers[at], category);
  }

  /** A column that the batch lacks is blank. */
  Cells cells(String column) {
    Cells cells = asked.get(column);
    if (cells == null) {
      String name =
          file.isHeaded() && !columns.containsKey(column)
              ? requireNonNull(file.rows.format()).spelling(file.rows.names(), column)
              : column;
      cells = requireNonNullElse(columns.get(name), new Cells(size, file.rules, row -> null));
      asked.put(column, cells);
    }
    return cells;
  }

  /** As {@link Cells#value}. */
  @Nullable Object get(String column) {
    return cells(column).value(at);
  }

  /** As {@link Cells#text}. */
  String text(String column) {
    return cells(column).text(at);
  }

  double number(String column, double blank) {
    double number = cells(column).numbers()[at];
    if (!Double.isNaN(number)) {
      return number;
    }
    Object value = get(column);
    if (value != null) {
      throw badInput(
          "%s has '%.60s' in '%s', which must be a number with a decimal point.",
          where(), value, column);
    }
    return blank;
  }

  /**
   * A list of floats is a vector, named by place. Anything else is a set of names, which in a CSV
   * cell can be NAME:VALUE, and in a map has its value.
   */
  void tokens(Object value, ObjDoubleConsumer<String> sink) {
    if (value instanceof Values.Entries map) {
      for (int place = 0; place < map.keys().size(); place++) {
        Object amount = map.values().get(place);
        double number = Cells.numberOf(amount);
        sink.accept(
            Values.text(map.keys().get(place))
                + (Double.isNaN(number) ? "=" + Values.text(amount) : ""),
            Double.isNaN(number) ? 1 : number);
      }
      return;
    }
    boolean headed = file.isHeaded();
    List<?> items =
        value instanceof List<?> list
            ? list
            : value instanceof String text && headed
                ? List.of(BETWEEN_TOKENS.split(text))
                : List.of(value);
    // JSON writes a whole number without its point, even in a vector.
    boolean vector = items.stream().anyMatch(Numeral.class::isInstance);
    for (int place = 0; place < items.size(); place++) {
      String name = Values.text(items.get(place));
      int colon = headed ? name.lastIndexOf(':') : -1;
      double given = colon > 0 ? Cells.numberOf(name.substring(colon + 1)) : Double.NaN;
      if (items.get(place) instanceof Number number && (!(number instanceof Long) || vector)) {
        sink.accept(
            Integer.toString(place),
            Double.isFinite(number.doubleValue()) ? number.doubleValue() : 0);
      } else if (!name.isEmpty()) {
        sink.accept(
            Double.isNaN(given) ? name : name.substring(0, colon), Double.isNaN(given) ? 1 : given);
      }
    }
  }
}
