package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Values;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes columns of any shape, and rows for them with nulls, empty lists, runs and repeats. */
final class RandomRows {
  private static final List<Column> LEAVES =
      List.of(
          new Column("", Column.Type.BOOLEAN),
          new Column("", Column.Type.INT32),
          new Column("", Column.Type.UINT32),
          new Column("", Column.Type.INT64),
          new Column("", Column.Type.FLOAT),
          new Column("", Column.Type.DOUBLE),
          new Column("", Column.Type.TEXT),
          new Column("", Column.Type.UUID),
          new Column("", Column.Type.DECIMAL, 9, 2),
          new Column("", Column.Type.DECIMAL, 30, 2));

  final List<Column> columns;

  private final Random random;
  private final int distinct;
  private final int nullsInTen;

  RandomRows(Random random) {
    this.random = random;
    distinct = List.of(1, 3, 300, Integer.MAX_VALUE / 4).get(random.nextInt(4));
    nullsInTen = List.of(0, 0, 1, 9, 10).get(random.nextInt(5));
    columns = IntStream.range(0, 3).mapToObj(number -> column("c" + number, 3)).toList();
  }

  private Column column(String name, int depth) {
    Column column =
        switch (depth == 0 ? 0 : random.nextInt(6)) {
          case 3 -> Column.listOf(name, column("", depth - 1));
          case 4 ->
              Column.nested(
                  name,
                  Column.Type.STRUCT,
                  List.of(column("a", depth - 1), column("b", depth - 1)));
          case 5 ->
              Column.nested(
                  name,
                  Column.Type.MAP,
                  List.of(
                      new Column("key", Column.Type.TEXT).withRequired(true),
                      column("value", depth - 1)));
          default -> LEAVES.get(random.nextInt(LEAVES.size())).named(name);
        };
    return column.withRequired(random.nextInt(4) == 0);
  }

  List<List<Object>> rows(int count) {
    return Stream.generate(() -> columns.stream().map(this::value).toList()).limit(count).toList();
  }

  private List<Object> values(Column column, int count) {
    return Stream.generate(() -> value(column)).limit(count).toList();
  }

  private Object value(Column column) {
    if (!column.required() && random.nextInt(10) < nullsInTen) {
      return null;
    }
    long number = random.nextInt(distinct) - distinct / 2L;
    int items = nullsInTen == 0 ? 1 + random.nextInt(3) : random.nextInt(4);
    return switch (column.type()) {
      case BOOLEAN -> number % 2 == 0;
      case INT32 -> number;
      case UINT32 -> number & 0xffffffffL;
      case INT64 -> number << 33;
      case FLOAT -> number / 4f;
      case DOUBLE -> number / 8d;
      case TEXT -> number == 1 ? "" : "é" + number;
      case UUID -> new UUID(number, -number).toString();
      case DECIMAL -> BigDecimal.valueOf(number, 2);
      case LIST -> values(column.fields().get(0), items);
      case MAP ->
          new Values.Entries(
              values(column.fields().get(0), items), values(column.fields().get(1), items));
      default -> {
        Map<String, Object> struct = new LinkedHashMap<>();
        column.fields().forEach(field -> struct.put(field.name(), value(field)));
        yield struct;
      }
    };
  }

  Batch batch(List<List<Object>> rows) {
    ColumnsBuilder all = new ColumnsBuilder(columns);
    rows.forEach(all::add);
    return all.finish();
  }

  List<List<Object>> rowsOf(Batch batch) {
    return IntStream.range(0, batch.size)
        .mapToObj(
            row ->
                IntStream.range(0, columns.size())
                    .mapToObj(at -> VectorValues.of(columns.get(at), batch.column(at), row))
                    .toList())
        .toList();
  }
}
