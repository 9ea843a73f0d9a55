package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Context;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One input row by column, and what its cells mean as numbers, categories and sparse values. */
final class Row {
  private static final Set<String> BLANKS =
      Set.of("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "\\N", "None");
  private static final Pattern BETWEEN_TOKENS = Pattern.compile("[\\s,\\[\\]\"]+");

  private static final int SPELLED_ROWS = 100;

  private final Rows rows;
  private final Notes notes;
  private final List<String> notNulls;

  /** Whether its cells are text under a header. */
  private final boolean headed;

  private final Map<String, String> spellings = new HashMap<>();
  Map<String, @Nullable Object> fields = Map.of();

  /** A key such as 1.234 must not be read as a number. */
  private Map<String, @Nullable Object> written = Map.of();

  interface Visitor {
    void visit(Row row) throws IOException;
  }

  private Row(Rows rows, Notes notes, List<String> notNulls) {
    this.notNulls = notNulls;
    this.rows = rows;
    this.notes = notes;
    headed = rows.format() != null && rows.format().hasHeader();
  }

  /**
   * Goes through the rows of a share, and reports progress. A file that states its columns must
   * have the named ones.
   *
   * @return what it has met on the way
   */
  static List<Note> each(
      Context context, Work work, int share, List<String> needed, Visitor visitor)
      throws IOException {
    Storage storage = work.storage();
    List<InputFile> files = work.share(share);
    Reading reading = work.reading(needed);
    Notes notes = new Notes();
    long count = 0;
    for (int at = 0; at < files.size(); at++) {
      storage.checkUnchanged(files.get(at));
      try (Rows rows = RowFiles.open(storage, files.get(at).toPath(), reading)) {
        for (String column :
            rows.format() != null && rows.format().hasSchema() ? needed : List.<String>of()) {
          if (!rows.has(needed.indexOf(column))) {
            throw badInput(
                "%s has no column '%s', only %.400s.",
                files.get(at).path(), column, String.join(", ", rows.names()));
          }
        }
        for (Row row = new Row(rows, notes, reading.spec().notNulls());
            rows.next();
            visitor.visit(row)) {
          if (rows.flaw() != null) {
            throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
          }
          row.written = flat(Projection.fields(rows, reading.spec()));
          row.fields = withPoints(row.written, DecimalMark.of(reading.spec(), rows));
          if (!row.headed && rows.number() <= SPELLED_ROWS) {
            needed.forEach(row::checkSpelling);
          }
          if (++count % 4096 == 0) {
            context.progress((double) at / files.size(), count);
          }
        }
        notes.addAll(rows.notes());
      }
      storage.checkUnchanged(files.get(at));
    }
    context.progress(1, count);
    return notes.list();
  }

  /** With each number that is text in its plain form, where {@code --decimal} is given. */
  private static Map<String, @Nullable Object> withPoints(
      Map<String, @Nullable Object> fields, DecimalMark mark) {
    if (mark.stated() == null) {
      return fields;
    }
    Map<String, @Nullable Object> plain = new LinkedHashMap<>(fields);
    plain.replaceAll(
        (name, value) ->
            value instanceof String text && mark.plain(text) != null ? mark.plain(text) : value);
    return plain;
  }

  /** With each field of a struct as a column {@code a.b}. */
  private static Map<String, @Nullable Object> flat(Map<String, @Nullable Object> fields) {
    if (fields.values().stream()
        .noneMatch(value -> value instanceof Map || value instanceof Untyped)) {
      return fields;
    }
    Map<String, @Nullable Object> flat = new LinkedHashMap<>();
    fields.forEach((name, value) -> put(name, value, flat));
    return flat;
  }

  private static void put(String name, @Nullable Object value, Map<String, @Nullable Object> flat) {
    if (value instanceof Map<?, ?> struct) {
      struct.forEach((field, inner) -> put(name + "." + field, inner, flat));
    } else {
      flat.put(name, value instanceof Untyped cell ? cell.text() : value);
    }
  }

  /** Unlike a header, a feature's name has its case, and one that a record lacks is just blank. */
  private void checkSpelling(String column) {
    if (!fields.containsKey(column) && Setup.among(fields.keySet(), column)) {
      throw badInput("%s spells '%s' in another case; write it as it does.", where(), column);
    }
  }

  String where() {
    return rows.where();
  }

  void noteUnseen(String column, String category) {
    notes.add(Note.Kind.UNSEEN_CATEGORY, column, rows, category);
  }

  /** Null for a blank, or a column that the row lacks. */
  @Nullable Object get(String column) {
    Object value = fields.get(column);
    if (value == null && headed) {
      value =
          fields.get(
              spellings.computeIfAbsent(
                  column,
                  name -> {
                    int at = requireNonNull(rows.format()).find(rows.names(), name);
                    return at < 0 ? name : rows.names().get(at);
                  }));
    }
    return present(value);
  }

  @Nullable Object present(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() < 16 && BLANKS.contains(text.strip()) && !notNulls.contains(text.strip())
          ? null
          : text.strip();
    }
    return (value instanceof List<?> list && list.isEmpty())
            || (value instanceof Number number && Double.isNaN(number.doubleValue()))
        ? null
        : value;
  }

  /** A key as it stands, even where it reads like a blank. */
  String text(String column) {
    return Values.text(
            written.get(
                headed ? requireNonNull(rows.format()).spelling(rows.names(), column) : column))
        .strip();
  }

  /** NaN for anything but a finite number in plain or scientific notation. */
  static double numberOf(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    if (value instanceof Number number) {
      return Double.isFinite(number.doubleValue()) ? number.doubleValue() : Double.NaN;
    }
    if (!(value instanceof String text) || text.length() > 40) {
      return Double.NaN;
    }
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      if ((found < '0' || found > '9')
          && found != '.'
          && found != '-'
          && found != '+'
          && (at == 0 || (found != 'e' && found != 'E'))) {
        return Double.NaN;
      }
    }
    try {
      double number = Double.parseDouble(text);
      return Math.abs(number) < Float.MAX_VALUE ? number : Double.NaN;
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }

  double number(String column, double blank) {
    Object value = get(column);
    double number = value == null ? blank : numberOf(value);
    if (value != null && Double.isNaN(number)) {
      throw badInput(
          "%s has '%.60s' in '%s', which must be a number with a decimal point.",
          where(), value, column);
    }
    return number;
  }

  /**
   * A list of floats is a vector, named by place. Anything else is a set of names, which in a CSV
   * cell can be NAME:VALUE, and in a map has its value.
   */
  void tokens(Object value, ObjDoubleConsumer<String> sink) {
    if (value instanceof Values.Entries map) {
      for (int at = 0; at < map.keys().size(); at++) {
        Object amount = map.values().get(at);
        double number = amount == null ? Double.NaN : numberOf(amount);
        sink.accept(
            Values.text(map.keys().get(at))
                + (Double.isNaN(number) ? "=" + Values.text(amount) : ""),
            Double.isNaN(number) ? 1 : number);
      }
      return;
    }
    List<?> items =
        value instanceof List<?> list
            ? list
            : value instanceof String text && headed
                ? List.of(BETWEEN_TOKENS.split(text))
                : List.of(value);
    // JSON writes a whole number without its point, even in a vector.
    boolean vector = items.stream().anyMatch(Numeral.class::isInstance);
    for (int at = 0; at < items.size(); at++) {
      String name = Values.text(items.get(at));
      int colon = headed ? name.lastIndexOf(':') : -1;
      double given = colon > 0 ? numberOf(name.substring(colon + 1)) : Double.NaN;
      if (items.get(at) instanceof Number number && (!(number instanceof Long) || vector)) {
        sink.accept(
            Integer.toString(at), Double.isFinite(number.doubleValue()) ? number.doubleValue() : 0);
      } else if (!name.isEmpty()) {
        sink.accept(
            Double.isNaN(given) ? name : name.substring(0, colon), Double.isNaN(given) ? 1 : given);
      }
    }
  }
}
