package dev.tenon.formats.convert;

import com.google.protobuf.ByteString;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes single {@link Values} out of vectors. */
public final class VectorValues {
  private VectorValues() {}

  public static @Nullable Object of(Column type, Vector column, int row) {
    int entry = column.entry(row);
    if (entry < 0) {
      return null;
    }
    if (column.store instanceof Numbers numbers) {
      return StoredValues.ofNumber(type, numbers.get(entry));
    }
    if (column.store instanceof Texts texts) {
      Slice view = texts.view(entry, new Slice());
      return StoredValues.ofBytes(type, ByteString.copyFrom(view.array, view.offset, view.length));
    }
    Nested nested = (Nested) column.store;
    if (nested.starts == null) {
      return fields(type.fields(), nested.fields, entry);
    }
    int from = nested.starts[entry];
    int to = nested.starts[entry + 1];
    List<@Nullable Object> firsts = items(type, nested, 0, from, to);
    return type.type() == Column.Type.LIST
        ? firsts
        : new Values.Entries(firsts, items(type, nested, 1, from, to));
  }

  /** Returns a row's values by the names of their columns. */
  public static Map<String, @Nullable Object> fields(List<Column> types, Batch rows, int row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int at = 0; at < types.size(); at++) {
      fields.put(types.get(at).name(), of(types.get(at), rows.column(at), row));
    }
    return fields;
  }

  private static List<@Nullable Object> items(
      Column type, Nested lists, int field, int from, int to) {
    List<@Nullable Object> items = new ArrayList<>(to - from);
    for (int item = from; item < to; item++) {
      items.add(of(type.fields().get(field), lists.fields.column(field), item));
    }
    return items;
  }
}
