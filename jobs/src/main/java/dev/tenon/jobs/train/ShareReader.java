package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Context;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one share in batches, and reports progress. */
final class ShareReader {
  /** A row format's values are objects, so its batches are small. */
  private static final int BATCH_ROWS = 512;

  private static final int SPELLED_ROWS = 100;

  private final Context context;
  private final Work work;
  private final int share;
  private final List<String> needed;
  private final Reading reading;
  private final Notes notes = new Notes();
  private double progress;
  private long count;

  /** A file that states its columns must have the needed ones. */
  ShareReader(Context context, Work work, int share, List<String> needed) throws IOException {
    this.context = context;
    this.work = work;
    this.share = share;
    this.needed = needed;
    reading = work.reading(needed);
  }

  /** Stops at every row, and returns what it has met on the way. */
  List<Note> eachRow(IOConsumer<Row> visitor) throws IOException {
    return eachBatch(
        row -> {
          for (row.at = 0; row.at < row.size; row.at++) {
            visitor.accept(row);
          }
        });
  }

  List<Note> eachBatch(IOConsumer<Row> visitor) throws IOException {
    Storage storage = work.storage();
    List<InputFile> files = work.share(share);
    Shares.Portion portion = work.portion(share);
    for (int at = 0; at < files.size(); at++) {
      progress = (double) at / files.size();
      storage.checkUnchanged(files.get(at));
      new RangeReader(
              storage,
              new FileRange(files.get(at), portion.start().offset(), portion.to()),
              reading)
          .read(portion.start(), rows -> read(rows, visitor));
      storage.checkUnchanged(files.get(at));
    }
    context.progress(1, count);
    return notes.list();
  }

  private void read(Rows rows, IOConsumer<Row> visitor) throws IOException {
    for (int at = 0;
        rows.format() != null && rows.format().hasSchema() && at < needed.size();
        at++) {
      if (!rows.has(at)) {
        throw badInput(
            "%s has no column '%s', only %.400s.",
            rows.file(), needed.get(at), String.join(", ", rows.names()));
      }
    }
    Row.OpenFile file =
        new Row.OpenFile(
            rows,
            new Cells.TextRules(DecimalMark.of(reading.spec(), rows), reading.spec().notNulls()),
            notes);
    BatchRows batches = rows.batches();
    List<Projection.Pick> stored = batches == null ? List.of() : asStored(rows);
    for (Row batch;
        (batch = batches == null ? nextRows(file) : nextColumns(file, batches, stored)) != null; ) {
      visitor.accept(batch);
      count += batch.size;
      context.progress(progress, count);
    }
    notes.addAll(rows.notes());
  }

  /**
   * Returns the chosen columns of a file of columns, or none if their values must be taken apart or
   * changed.
   */
  private List<Projection.Pick> asStored(Rows rows) {
    Shape shape = reading.shape();
    if (shape == null
        || !shape.names().equals(rows.names())
        || !reading.spec().nulls().isEmpty()
        || !reading.spec().types().isEmpty()) {
      return List.of();
    }
    Projection chosen = Projection.of(requireNonNull(rows.format()), shape, reading);
    return chosen.converts(chosen.format())
            || chosen.columns().stream().anyMatch(column -> column.type() == Column.Type.STRUCT)
        ? List.of()
        : chosen.picks();
  }

  private @Nullable Row nextColumns(
      Row.OpenFile file, BatchRows batches, List<Projection.Pick> stored) throws IOException {
    int[] chosen = batches.nextBatch();
    if (chosen == null) {
      return null;
    }
    if (stored.isEmpty()) {
      Builder batch = new Builder(file, chosen.length);
      for (int row : chosen) {
        batches.seek(row);
        batch.add();
      }
      return batch.finish();
    }
    long[] numbers = new long[chosen.length];
    for (int at = 0; at < chosen.length; at++) {
      batches.seek(chosen[at]);
      refuseFlaw(file.rows());
      numbers[at] = file.rows().number();
    }
    Batch all = batches.batch().pick(chosen);
    Map<String, Cells> columns = new LinkedHashMap<>();
    for (Projection.Pick pick : chosen.length == 0 ? List.<Projection.Pick>of() : stored) {
      columns.put(
          pick.source(),
          new Cells(new BatchRows.Plain(pick.target(), all.column(pick.column())), file.rules()));
    }
    return new Row(
        file,
        columns,
        at -> {
          batches.seek(chosen[at]);
          return file.rows().where();
        },
        numbers);
  }

  private @Nullable Row nextRows(Row.OpenFile file) throws IOException {
    Builder batch = new Builder(file, BATCH_ROWS);
    for (long bytes = 0; !batch.isFull() && bytes < Batch.BYTES / 8 && file.rows().next(); ) {
      batch.add();
      bytes += file.rows().row().length;
    }
    return batch.size == 0 ? null : batch.finish();
  }

  private static void refuseFlaw(Rows rows) {
    if (rows.flaw() != null) {
      throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
    }
  }

  /** Gathers a batch row by row. Each field of a struct becomes a column {@code a.b}. */
  private final class Builder {
    private final Row.OpenFile file;
    private final Map<String, @Nullable Object[]> columns = new LinkedHashMap<>();
    private final String[] places;
    private final long[] numbers;
    int size;

    Builder(Row.OpenFile file, int capacity) {
      this.file = file;
      places = new String[capacity];
      numbers = new long[capacity];
    }

    void add() {
      Rows rows = file.rows();
      refuseFlaw(rows);
      Projection.fields(rows, reading.spec()).forEach(this::put);
      if (!file.isHeaded() && rows.number() <= SPELLED_ROWS) {
        needed.forEach(this::checkSpelling);
      }
      places[size] = rows.where();
      numbers[size++] = rows.number();
    }

    private void put(String name, @Nullable Object value) {
      if (value instanceof Map<?, ?> struct) {
        struct.forEach((field, inner) -> put(name + "." + field, inner));
      } else {
        columns.computeIfAbsent(name, unseen -> new Object[places.length])[size] =
            value instanceof Untyped cell ? cell.text() : value;
      }
    }

    /**
     * Unlike a header, a feature's name has its case, and one that a record lacks is just blank.
     */
    private void checkSpelling(String column) {
      List<String> own =
          columns.keySet().stream()
              .filter(name -> requireNonNull(columns.get(name))[size] != null)
              .toList();
      if (!own.contains(column) && Setup.among(own, column)) {
        throw badInput(
            "%s spells '%s' in another case; write it as it does.", file.rows().where(), column);
      }
    }

    /** Rows that each have other fields leave most cells empty, and still take room for them. */
    boolean isFull() {
      return size == places.length || columns.size() > Survey.MAX_COLUMNS;
    }

    Row finish() {
      Map<String, Cells> all = new LinkedHashMap<>();
      columns.forEach(
          (name, values) -> all.put(name, new Cells(size, file.rules(), row -> values[row])));
      return new Row(file, all, row -> places[row], Arrays.copyOf(numbers, size));
    }
  }
}
