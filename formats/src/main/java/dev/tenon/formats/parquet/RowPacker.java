package dev.tenon.formats.parquet;

import com.google.protobuf.ByteString;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Store;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Between batches and {@link Packed} rows, for whatever goes through the rows one at a time. */
public final class RowPacker {
  private final List<Column> columns;
  private List<Builder> builders;
  private int rows;

  public RowPacker(List<Column> columns) {
    this.columns = columns;
    builders = columns.stream().map(Builder::new).toList();
  }

  /**
   * Returns one row of values, which have been {@link dev.tenon.formats.rows.Cast cast} to the
   * columns.
   */
  public static Batch row(List<Column> columns, List<? extends @Nullable Object> values) {
    RowPacker packer = new RowPacker(columns);
    packer.add(values);
    return packer.finish();
  }

  /** Adds such a row. */
  public void add(List<? extends @Nullable Object> values) {
    Bytes packed = new Bytes();
    for (int at = 0; at < columns.size(); at++) {
      PackedValues.write(columns.get(at), values.get(at), packed);
    }
    add(packed.array, 0);
  }

  /** Adds a packed row, and returns where it ends. */
  public int add(byte[] packed, int from) {
    int at = from;
    for (int column = 0; column < builders.size(); column++) {
      at = builders.get(column).add(packed, at);
    }
    rows++;
    return at;
  }

  /** Returns the rows so far, and begins anew. */
  public Batch finish() {
    Batch done = new Batch(builders.stream().map(Builder::finish).toList(), rows);
    builders = columns.stream().map(Builder::new).toList();
    rows = 0;
    return done;
  }

  public static void pack(Batch batch, int row, Bytes out) {
    for (int column = 0; column < batch.columns.size(); column++) {
      pack(batch.column(column), row, out);
    }
  }

  private static void pack(Vector column, int row, Bytes out) {
    int entry = column.entry(row);
    if (entry < 0) {
      out.put(Packed.NULL);
    } else if (column.store instanceof Numbers numbers) {
      Packed.putNumber(numbers.values[entry], out);
    } else if (column.store instanceof Texts texts) {
      out.put(Packed.PRESENT)
          .putShort(
              texts.bytes, texts.starts[entry], texts.starts[entry + 1] - texts.starts[entry]);
    } else if (column.store instanceof Nested nested && nested.starts == null) {
      pack(nested.fields, entry, out.put(Packed.PRESENT));
    } else if (column.store instanceof Nested nested && nested.starts != null) {
      Packed.putCount(nested.starts[entry + 1] - nested.starts[entry], out);
      for (int item = nested.starts[entry]; item < nested.starts[entry + 1]; item++) {
        pack(nested.fields, item, out);
      }
    }
  }

  /** Returns a row's value as one of the {@link dev.tenon.formats.rows.Values}. */
  public static @Nullable Object value(Column type, Vector column, int row) {
    int entry = column.entry(row);
    if (entry < 0) {
      return null;
    }
    if (column.store instanceof Numbers numbers) {
      return PackedValues.ofNumber(type, numbers.values[entry]);
    }
    if (column.store instanceof Texts texts) {
      Slice view = texts.view(entry, new Slice());
      return PackedValues.ofBytes(type, ByteString.copyFrom(view.array, view.offset, view.length));
    }
    Bytes packed = new Bytes();
    pack(column, row, packed);
    return PackedValues.read(type, packed.array, 0);
  }

  private static final class Builder {
    private final Column column;
    private final @Nullable TextsBuilder texts;
    private final @Nullable RowPacker fields;

    /** By entry: its number, or where its items end. */
    private long[] numbers = new long[16];

    private int[] picks = new int[16];
    private int rows;
    private int entries;

    Builder(Column column) {
      this.column = column;
      texts = Packed.isBytes(column) ? new TextsBuilder() : null;
      fields = column.type().isNested() ? new RowPacker(column.fields()) : null;
    }

    int add(byte[] packed, int at) {
      if (rows == picks.length) {
        picks = Arrays.copyOf(picks, rows * 2);
        numbers = Arrays.copyOf(numbers, rows * 2);
      }
      if (packed[at] == Packed.NULL) {
        picks[rows++] = Vector.NULL;
        return at + 1;
      }
      picks[rows++] = entries++;
      if (texts != null) {
        texts.add(packed, Packed.content(at), Packed.count(packed, at));
        return Packed.content(at) + Packed.count(packed, at);
      }
      if (fields == null) {
        numbers[entries - 1] = Packed.number(packed, at);
        return at + 1 + Long.BYTES;
      }
      boolean struct = column.type() == Column.Type.STRUCT;
      int next = struct ? at + 1 : Packed.content(at);
      for (int items = struct ? 1 : Packed.count(packed, at); items > 0; items--) {
        next = fields.add(packed, next);
      }
      numbers[entries - 1] = fields.rows;
      return next;
    }

    Vector finish() {
      Store store = texts != null ? texts.finish().store : new Numbers(numbers, entries);
      if (fields != null) {
        int[] starts = new int[entries + 1];
        Arrays.setAll(starts, at -> at == 0 ? 0 : (int) numbers[at - 1]);
        store =
            new Nested(
                column.type() == Column.Type.STRUCT ? null : starts, fields.finish(), entries);
      }
      return new Vector(store, entries == rows ? null : Arrays.copyOf(picks, rows));
    }
  }
}
