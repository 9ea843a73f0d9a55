package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Untyped;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers rows whose values must be taken out one by one, and hands them on in batches. Each field
 * of a struct becomes a column {@code a.b}.
 */
final class ValueRows {
  // Each value is an object, so these batches are small.
  private static final int MOST_ROWS = 512;
  private static final int MOST_BYTES = 1 << 20;

  private static final int SPELLED_ROWS = 100;

  private final Row.OpenFile file;
  private final InputSpec spec;
  private final List<String> needed;
  private final IOConsumer<Row> taker;
  private final Map<String, Filled> columns = new LinkedHashMap<>();
  private final String[] places = new String[MOST_ROWS];
  private final long[] numbers = new long[MOST_ROWS];
  private int size;
  private long bytes;

  /** A column's values from the first row that has it to the latest. */
  private record Filled(int first, List<@Nullable Object> values) {
    int end() {
      return first + values.size();
    }

    @Nullable Object get(int row) {
      return row < first || row >= end() ? null : values.get(row - first);
    }
  }

  ValueRows(Row.OpenFile file, InputSpec spec, List<String> needed, IOConsumer<Row> taker) {
    this.file = file;
    this.spec = spec;
    this.needed = needed;
    this.taker = taker;
  }

  /** Takes the file's current row, which has about so many bytes. */
  void add(long rowBytes) throws IOException {
    Rows rows = file.rows();
    Projection.fields(rows, spec).forEach(this::put);
    if (!file.isHeaded() && rows.number() <= SPELLED_ROWS) {
      needed.forEach(this::checkSpelling);
    }
    places[size] = rows.where();
    numbers[size++] = rows.number();
    bytes += rowBytes;
    if (size == MOST_ROWS || bytes >= MOST_BYTES || columns.size() > Survey.MAX_COLUMNS) {
      flush();
    }
  }

  private void put(String name, @Nullable Object value) {
    if (value instanceof Map<?, ?> struct) {
      struct.forEach((field, inner) -> put(name + "." + field, inner));
      return;
    }
    Filled column = columns.computeIfAbsent(name, unseen -> new Filled(size, new ArrayList<>()));
    while (column.end() <= size) {
      column.values.add(null);
    }
    column.values.set(size - column.first, value instanceof Untyped cell ? cell.text() : value);
  }

  /** Unlike a header, a feature's name has its case, and one that a record lacks is just blank. */
  private void checkSpelling(String column) {
    List<String> own =
        columns.keySet().stream()
            .filter(name -> requireNonNull(columns.get(name)).end() > size)
            .toList();
    if (!own.contains(column) && Setup.among(own, column)) {
      throw badInput(
          "%s spells '%s' in another case; write it as it does.", file.rows().where(), column);
    }
  }

  /** Hands on the rows that it has, if any. They hold until the taker returns. */
  void flush() throws IOException {
    if (size > 0) {
      Map<String, Cells> all = new LinkedHashMap<>();
      columns.forEach((name, column) -> all.put(name, new Cells(size, file.rules(), column::get)));
      taker.accept(new Row(file, all, row -> places[row], Arrays.copyOf(numbers, size)));
    }
    columns.clear();
    size = 0;
    bytes = 0;
  }
}
