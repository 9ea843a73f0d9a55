package dev.tenon.formats.convert;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Store;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes a vector of one type, row by row, from what is stored for its values. */
final class VectorBuilder {
  final Column type;

  /** A nested value's fields or items go in here before it is ended. */
  final @Nullable ColumnsBuilder fields;

  private final @Nullable TextsBuilder texts;

  /** By entry: its number, or where its items end. */
  private long[] numbers = new long[16];

  private int[] picks = new int[16];
  private int rows;
  private int entries;

  VectorBuilder(Column type) {
    this.type = type;
    texts = StoredValues.isBytes(type) ? new TextsBuilder() : null;
    fields = type.type().isNested() ? new ColumnsBuilder(type.fields()) : null;
  }

  boolean takesBytes() {
    return texts != null;
  }

  void addNull() {
    pick(Vector.NULL);
  }

  void add(long number) {
    pick(entries);
    numbers[entries++] = number;
  }

  void add(byte[] bytes, int from, int length) {
    pick(entries++);
    requireNonNull(texts).add(bytes, from, length);
  }

  void endNested() {
    add(requireNonNull(fields).rows);
  }

  private void pick(int entry) {
    if (rows == picks.length) {
      picks = Arrays.copyOf(picks, rows * 2);
      numbers = Arrays.copyOf(numbers, rows * 2);
    }
    picks[rows++] = entry;
  }

  Vector finish() {
    Store store = texts != null ? texts.finish().store : new Numbers(numbers, entries);
    if (fields != null) {
      int[] starts = new int[entries + 1];
      Arrays.setAll(starts, at -> at == 0 ? 0 : (int) numbers[at - 1]);
      store =
          new Nested(type.type() == Column.Type.STRUCT ? null : starts, fields.finish(), entries);
    }
    return new Vector(store, entries == rows ? null : Arrays.copyOf(picks, rows));
  }
}
