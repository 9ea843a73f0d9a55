package dev.tenon.records.rows;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Collects the columns of many rows, in the order that they first appear. */
public final class Survey {
  public static final int MAX_COLUMNS = 20_000;

  private final BytesTable names = new BytesTable(64, 1024);
  private final List<Column.Type> types = new ArrayList<>();

  public int column(Slice name) {
    int column = names.add(name);
    if (column == types.size()) {
      if (column == MAX_COLUMNS) {
        throw badInput(
            "The input has more than %,d different features, too many to merge or convert.",
            MAX_COLUMNS);
      }
      types.add(Column.Type.NONE);
    }
    return column;
  }

  public Column.Type type(int column) {
    return types.get(column);
  }

  public void widen(int column, Column.Type type) {
    if (type.compareTo(types.get(column)) > 0) {
      types.set(column, type);
    }
  }

  public void add(Column column) {
    widen(column(Bytes.of(column.name())), column.type());
  }

  public List<Column> columns() {
    return IntStream.range(0, types.size())
        .mapToObj(at -> new Column(names.text(at), types.get(at)))
        .toList();
  }
}
