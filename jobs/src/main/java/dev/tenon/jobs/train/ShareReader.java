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
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;

/** Reads the rows of one share in batches, and reports progress. */
final class ShareReader {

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
    IOConsumer<Row> counting =
        batch -> {
          visitor.accept(batch);
          count += batch.size;
          context.progress(progress, count);
        };
    BatchRows batches = rows.batches();
    if (batches == null) {
      readRows(file, counting);
    } else {
      List<Projection.Pick> stored = asStored(rows);
      for (int[] chosen; (chosen = batches.nextBatch()) != null; ) {
        if (stored.isEmpty()) {
          takeApart(file, batches, chosen, counting);
        } else if (chosen.length > 0) {
          counting.accept(columns(file, batches, chosen, stored));
        }
      }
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

  private void takeApart(Row.OpenFile file, BatchRows batches, int[] chosen, IOConsumer<Row> taker)
      throws IOException {
    ValueRows batch = new ValueRows(file, reading.spec(), needed, taker);
    for (int row : chosen) {
      batches.seek(row);
      refuseFlaw(file.rows());
      batch.add(batches.batch().bytes(row, row + 1));
    }
    batch.flush();
  }

  private static Row columns(
      Row.OpenFile file, BatchRows batches, int[] chosen, List<Projection.Pick> stored) {
    long[] numbers = new long[chosen.length];
    for (int at = 0; at < chosen.length; at++) {
      batches.seek(chosen[at]);
      refuseFlaw(file.rows());
      numbers[at] = file.rows().number();
    }
    Batch all = batches.batch().pick(chosen);
    Map<String, Cells> columns = new LinkedHashMap<>();
    for (Projection.Pick pick : stored) {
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

  private void readRows(Row.OpenFile file, IOConsumer<Row> taker) throws IOException {
    ValueRows batch = new ValueRows(file, reading.spec(), needed, taker);
    while (file.rows().next()) {
      refuseFlaw(file.rows());
      batch.add(file.rows().row().length);
    }
    batch.flush();
  }

  private static void refuseFlaw(Rows rows) {
    if (rows.flaw() != null) {
      throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
    }
  }
}
