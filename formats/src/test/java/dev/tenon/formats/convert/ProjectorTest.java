package dev.tenon.formats.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.RandomCells;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProjectorTest {
  @ParameterizedTest
  @EnumSource(names = {"TEXT", "INT64", "INT32", "DOUBLE", "FLOAT"})
  void aCellIsStoredAsItsCastWouldBeOrRefused(Column.Type type) throws IOException {
    Random random = new Random(1);
    Column column = new Column("n", type);
    InputSpec spec = InputSpec.USUAL.with("nulls", List.of("NA", "1"));
    Projector projector =
        new Projector(
            Projection.of(
                CsvFormat.INSTANCE,
                new Shape(Format.CSV, List.of(column)),
                Reading.of(spec, List.of())));
    for (int round = 0; round < 300; round++) {
      for (String cell : RandomCells.column(random, 20)) {
        TextsBuilder text = new TextsBuilder();
        text.add(Bytes.of(cell));
        Batch row = Batch.of(text.finish());
        Object expected;
        try {
          expected =
              List.of("", "NULL", "NA", "1").contains(cell)
                  ? null
                  : only(
                      column,
                      ColumnsBuilder.row(
                          List.of(column),
                          List.of(new Cast(spec).to(column, new Untyped(cell.strip(), cell)))));
        } catch (Cast.Misfit e) {
          assertThatThrownBy(() -> projector.apply(row)).hasMessageContaining(e.getMessage());
          continue;
        }
        assertThat(only(column, projector.apply(row))).as(cell).isEqualTo(expected);
      }
    }
  }

  private static Object only(Column column, Batch batch) {
    assertThat(batch.size).isEqualTo(1);
    return VectorValues.of(column, batch.column(0), 0);
  }
}
