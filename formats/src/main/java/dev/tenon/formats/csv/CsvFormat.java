package dev.tenon.formats.csv;

import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * CSV. A row is in standard form and lacks its line end, and a part of a record is cells with a
 * comma after each.
 */
public final class CsvFormat implements RecordFormat {
  public static final CsvFormat INSTANCE = new CsvFormat();

  private CsvFormat() {}

  @Override
  public Format name() {
    return Format.CSV;
  }

  /** Text has no signature, so this is asked last. */
  @Override
  public boolean recognises(byte[] head) {
    return true;
  }

  @Override
  public boolean hasHeader() {
    return true;
  }

  @Override
  public boolean isText() {
    return true;
  }

  @Override
  public SplittableRows open(Opening opening) throws IOException {
    return new CsvRows(opening);
  }

  @Override
  public @Nullable Loss loss(Note.Kind kind, Column column) {
    return kind == Note.Kind.EMPTY_TEXT && !column.type().isNested()
        ? new Loss("CSV cannot tell an empty text from a null", false)
        : null;
  }

  @Override
  public byte[] rowEnd() {
    return new byte[] {'\r', '\n'};
  }

  @Override
  public Slice header(List<String> names) {
    Bytes header = new Bytes();
    if (!names.isEmpty()) {
      Csv.putRow(names, header);
    }
    return header;
  }

  @Override
  public void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    List<String> names = shape.names();
    Slice[] cells = new Slice[names.size()];
    Arrays.fill(cells, new Slice());
    values.forEach(
        (name, value) -> {
          int at = find(names, name);
          if (at >= 0) {
            cells[at] = value;
          }
        });
    for (Slice cell : cells) {
      Csv.putCell(cell, true, out);
    }
    out.length--;
  }

  @Override
  public Part copier(Projection projection) {
    return new CellCopier(projection);
  }

  @Override
  public ValueReader valueReader(Shape shape) {
    RowCells cells = cells(shape);
    return row -> {
      cells.load(row);
      return IntStream.range(0, shape.columns().size())
          .<@Nullable Object>mapToObj(cells::get)
          .toList();
    };
  }

  @Override
  public RowCells cells(Shape shape) {
    return cells(shape.columns().size());
  }

  /** For rows in standard form with so many columns. */
  static RowCells cells(int width) {
    Window window = Window.detached();
    CsvScanner scanner = new CsvScanner(window);
    return new RowCells() {
      @Override
      public void load(Slice row) throws IOException {
        window.load(row);
        scanner.nextOrBlank(width);
      }

      @Override
      public Slice text(int column) {
        return scanner.value(column);
      }

      @Override
      public Slice withSpaces(int column) {
        return scanner.cell(column);
      }

      @Override
      public @Nullable Untyped get(int column) {
        return scanner.get(column);
      }
    };
  }

  @Override
  public ValueWriter valueWriter(List<Column> columns) {
    return new ValueWriter() {
      @Override
      public void append(List<@Nullable Object> values, Bytes out) {
        values.forEach(value -> Csv.putCell(Values.text(value), out));
      }

      @Override
      public void appendAbsent(Bytes out) {
        columns.forEach(column -> out.put(','));
      }
    };
  }

  @Override
  public RecordBuilder recordBuilder() {
    return new RecordBuilder() {
      @Override
      public Bytes begin(Bytes out) {
        return out;
      }

      @Override
      public void end(Bytes out) {
        Csv.endRow(out);
      }
    };
  }
}
