package dev.tenon.formats.convert;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link Projection} to an input's rows, some at a time. One thread uses one instance.
 */
public final class Projector {
  private final Projection projection;
  private final List<Column> types;
  private final Cast cast;

  /** It is null for a file of columns. */
  private final RecordFormat.@Nullable ValueReader reader;

  /** It is null unless the input's values are cells of text. */
  private final RecordFormat.@Nullable RowCells cells;

  /** By column of the output, where the input has such cells. */
  private final PlainCells[] plain;

  /** Whether the input has the very columns that are wanted. */
  private final boolean picksColumns;

  // These are the records in hand, with their columns if the input has such.
  private InputRows rows = InputRows.of(new Batch(List.of(), 0));
  private int from;
  private int to;
  private Batch loaded = new Batch(List.of(), 0);
  private @Nullable Spans spans;
  private final Slice view = new Slice();

  /** Writes what the input gives to one of the records in hand. */
  interface Part {
    void append(int record, Bytes out) throws IOException;
  }

  public Projector(Projection projection) {
    this.projection = projection;
    types = projection.shape().columns();
    cast = new Cast(projection.reading().spec());
    reader =
        projection.format() instanceof RecordFormat records
            ? records.valueReader(projection.shape())
            : null;
    cells =
        projection.format() instanceof RecordFormat records
            ? records.cells(projection.shape())
            : null;
    plain =
        cells == null
            ? new PlainCells[0]
            : projection.picks().stream()
                .map(pick -> new PlainCells(projection, pick))
                .toArray(PlainCells[]::new);
    picksColumns = reader == null && !projection.converts(projection.format());
  }

  /** Turns to the records from one up to another. */
  public void load(InputRows given, int first, int end) throws IOException {
    rows = given;
    from = first;
    to = end;
    spans = null;
    if (reader == null) {
      loaded = rows.columns(types, from, to);
    }
  }

  /**
   * Turns to all rows of a batch, as {@link InputRows#of} takes it, and returns their {@link
   * #columns}.
   */
  public Batch apply(Batch batch) throws IOException {
    load(InputRows.of(batch), 0, batch.size);
    return columns();
  }

  /** The same for a cursor's current row. */
  public Batch apply(Rows cursor) throws IOException {
    BatchRows batches = cursor.batches();
    if (batches != null) {
      return apply(batches.batch().pick(new int[] {batches.current()})).compact();
    }
    TextsBuilder row = new TextsBuilder(1, 0);
    row.add(cursor.row());
    return apply(Batch.of(row.finish()));
  }

  /** Returns the rows of the records in hand, if the input has a row format. */
  Spans spans() throws IOException {
    spans = spans == null ? rows.spans(from, to) : spans;
    return spans;
  }

  private Slice row(int record) throws IOException {
    return spans().view(record - from, view);
  }

  boolean has(int record) {
    return rows.present[record] >= 0;
  }

  /** Returns the output's columns of the records in hand, with nulls where a record has no row. */
  Batch columns() throws IOException {
    if (picksColumns) {
      return new Batch(
          projection.picks().stream().map(pick -> loaded.column(pick.column())).toList(),
          loaded.size);
    }
    ColumnsBuilder typed = new ColumnsBuilder(projection.columns());
    int[] picks = new int[to - from];
    for (int record = from; record < to; record++) {
      picks[record - from] = has(record) ? typed.rows : Vector.NULL;
      if (has(record) && cells != null) {
        convert(record, cells, typed);
      } else if (has(record)) {
        convert(record, typed::add);
      }
    }
    return typed.rows == picks.length ? typed.finish() : typed.finish().pick(picks);
  }

  Part to(RecordFormat target) {
    if (!projection.converts(target)) {
      RecordFormat.Part copier = target.copier(projection);
      return (record, out) -> copier.append(row(record), out);
    }
    RecordFormat.ValueWriter writer = target.valueWriter(projection.columns());
    return (record, out) -> convert(record, values -> writer.append(values, out));
  }

  /** Returns a function that gives a record's value in any column of the input's shape. */
  public IntFunction<@Nullable Object> values(int record) throws IOException {
    if (reader != null) {
      return reader.read(row(record))::get;
    }
    return column -> VectorValues.of(types.get(column), loaded.column(column), record - from);
  }

  private void convert(int record, Consumer<List<@Nullable Object>> taker) throws IOException {
    IntFunction<@Nullable Object> all = values(record);
    List<@Nullable Object> chosen = new ArrayList<>(projection.picks().size());
    try {
      for (Projection.Pick pick : projection.picks()) {
        chosen.add(cast(pick, all));
      }
      taker.accept(chosen);
    } catch (Cast.Misfit e) {
      throw refusal(e);
    }
  }

  private void convert(int record, RecordFormat.RowCells row, ColumnsBuilder out)
      throws IOException {
    row.load(row(record));
    try {
      for (int at = 0; at < plain.length; at++) {
        if (!plain[at].add(row, out.vectors.get(at))) {
          out.add(at, cast(projection.picks().get(at), row::get));
        }
      }
    } catch (Cast.Misfit e) {
      throw refusal(e);
    }
    out.rows++;
  }

  private @Nullable Object cast(Projection.Pick pick, IntFunction<@Nullable Object> all) {
    return pick.column() < 0
        ? null
        : cast.to(pick.target(), valueOf(pick, all.apply(pick.column())));
  }

  private static TenonException refusal(Cast.Misfit misfit) {
    return badInput("A row %s; give the column another type with --type.", misfit.getMessage());
  }

  private @Nullable Object valueOf(Projection.Pick pick, @Nullable Object whole) {
    String root = types.get(pick.column()).name();
    Object value =
        root.equals(pick.source())
            ? whole
            : whole instanceof Map<?, ?> struct
                ? Values.find(struct, pick.source().substring(root.length() + 1))
                : null;
    return projection.reading().isNull(value)
        ? null
        : pick.trimmed() && value instanceof Untyped cell ? new Untyped(cell.text()) : value;
  }
}
