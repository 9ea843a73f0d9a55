package dev.tenon.formats.convert;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;

/**
 * The form that a row of columns has in a scratch file from which rows are fetched one by one,
 * since one read then finds all of it. A source's copies outlive their run's version, so this form
 * must stay readable.
 *
 * <p>A value is a 0 for a null, or else a 1 and then eight bytes for a number, a length and bytes
 * for a text, a count and the items for a list or a map, or the fields of a struct.
 */
public final class RowCopies {
  private static final byte NULL = 0;
  private static final byte PRESENT = 1;

  private RowCopies() {}

  public static void write(Batch batch, int row, Bytes out) {
    for (int column = 0; column < batch.columns.size(); column++) {
      write(batch.column(column), row, out);
    }
  }

  private static void write(Vector column, int row, Bytes out) {
    int entry = column.entry(row);
    out.put(entry < 0 ? NULL : PRESENT);
    if (entry < 0) {
      return;
    }
    if (column.store instanceof Numbers numbers) {
      out.putLong(numbers.get(entry));
    } else if (column.store instanceof Texts texts) {
      out.putShort(texts.bytes, texts.starts[entry], texts.starts[entry + 1] - texts.starts[entry]);
    } else if (column.store instanceof Nested nested && nested.starts == null) {
      write(nested.fields, entry, out);
    } else if (column.store instanceof Nested nested && nested.starts != null) {
      out.reserve(Integer.BYTES);
      Bytes.INT.set(out.array, out.length, nested.starts[entry + 1] - nested.starts[entry]);
      out.length += Integer.BYTES;
      for (int item = nested.starts[entry]; item < nested.starts[entry + 1]; item++) {
        write(nested.fields, item, out);
      }
    }
  }

  /** Adds the row that starts at a place to a builder of its types, and returns where it ends. */
  public static int read(byte[] copy, int from, ColumnsBuilder rows) {
    int at = from;
    for (int column = 0; column < rows.vectors.size(); column++) {
      if (copy[at++] == NULL) {
        rows.vectors.get(column).addNull();
      } else {
        at = read(copy, at, rows.vectors.get(column));
      }
    }
    rows.rows++;
    return at;
  }

  private static int read(byte[] copy, int at, VectorBuilder column) {
    if (column.takesBytes()) {
      int length = (int) Bytes.INT.get(copy, at);
      column.add(copy, at + Integer.BYTES, length);
      return at + Integer.BYTES + length;
    }
    if (column.fields == null) {
      column.add((long) Bytes.LONG.get(copy, at));
      return at + Long.BYTES;
    }
    boolean struct = column.type.type() == Column.Type.STRUCT;
    int next = struct ? at : at + Integer.BYTES;
    for (int items = struct ? 1 : (int) Bytes.INT.get(copy, at); items > 0; items--) {
      next = read(copy, next, column.fields);
    }
    column.endNested();
    return next;
  }
}
