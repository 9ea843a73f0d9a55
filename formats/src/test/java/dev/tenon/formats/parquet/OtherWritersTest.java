package dev.tenon.formats.parquet;

import static dev.tenon.formats.WholeInput.reading;
import static dev.tenon.formats.WholeInput.rows;
import static dev.tenon.formats.WholeInput.types;
import static dev.tenon.formats.parquet.ParquetFiles.changeFooter;
import static dev.tenon.formats.parquet.ParquetFiles.footer;
import static dev.tenon.formats.parquet.ParquetFiles.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What pandas, DuckDB and Hadoop mean by their files, and what they need of Tenon's. */
class OtherWritersTest {
  private static final Column TEXT = new Column("v", Column.Type.TEXT);

  @TempDir Path dir;
  @TempDir Path out;

  private static Path fromPandas(Path file, String frame) throws IOException {
    return changeFooter(
        file,
        footer ->
            footer.addToKey_value_metadata(
                new KeyValue("pandas").setValue(frame.replace('\'', '"'))));
  }

  private static List<Column> columns(Path input) throws IOException {
    return Table.ofOnly(Storage.anywhere(), input.toString(), reading("")).shape().columns();
  }

  @Test
  void anUnnamedIndexIsAColumnOnlyForThoseWhoAskForIt() throws IOException {
    String name = "__index_level_0__";
    Path file =
        write(
            dir.resolve("f"),
            List.of(TEXT, new Column(name, Column.Type.INT64)),
            List.of(List.of("a", 7L)));
    assertThat(types(file, "")).hasSize(2);
    fromPandas(file, "{'index_columns': ['" + name + "']}");
    assertThat(rows(file, "")).containsExactly("{'v':'a'}");
    assertThat(rows(file, "'drop': ['" + name + "']")).containsExactly("{'v':'a'}");
    assertThat(rows(file, "'select': ['" + name + "']")).containsExactly("{'" + name + "':7}");
  }

  @Test
  void aNamedRangeIndexCountsTheRowsOfGroupsThatAreNotRead() throws IOException {
    Path file = write(dir.resolve("f"), List.of(TEXT), List.of(List.of("a"), List.of("b")));
    changeFooter(
        file,
        footer -> {
          RowGroup ruledOut = footer.getRow_groups().get(0).deepCopy();
          ruledOut
              .getColumns()
              .get(0)
              .getMeta_data()
              .getStatistics()
              .setMax_value(new byte[] {'a'})
              .setMax(new byte[] {'a'});
          footer.getRow_groups().add(0, ruledOut);
          footer.setNum_rows(4);
        });
    String frame =
        "{'index_columns': [{'kind': 'range', 'name': 'k', 'start': 9, 'stop': %d, 'step': -2}]}";
    assertThat(rows(fromPandas(file, frame.formatted(2)), "'where': 'v > \\u0027a\\u0027'"))
        .containsExactly("{'v':'b','k':3}");
    Path stale = write(dir.resolve("g"), List.of(TEXT), List.of(List.of("a")));
    assertThat(rows(fromPandas(stale, frame.formatted(2)), "")).containsExactly("{'v':'a'}");
  }

  @Test
  void aTimeBeyondADayDoesNotWrapAroundAndIsADurationIfPandasSaysSo() throws IOException {
    Path file =
        write(
            dir.resolve("f"),
            List.of(new Column("t", Column.Type.TIME_UTC, 0, 6)),
            List.of(List.of(LocalTime.of(1, 0)), List.of("50:00:00"), List.of("-00:00:01.5")));
    assertThat(rows(file, ""))
        .containsExactly("{'t':'01:00:00'}", "{'t':'50:00:00'}", "{'t':'-00:00:01.5'}");
    fromPandas(file, "{'columns': [{'name': 't', 'numpy_type': 'timedelta64[ns]'}]}");
    assertThat(rows(file, ""))
        .containsExactly("{'t':3600000000}", "{'t':180000000000}", "{'t':-1500000}");
    assertThat(ArrowSchemas.field(columns(file).get(0).arrow()).getType())
        .isEqualTo(new ArrowType.Duration(TimeUnit.MICROSECOND));
  }

  @Test
  void aFileWithNoRowsHasNoSayInTheTypes() throws IOException {
    Path bare = write(dir.resolve("0"), List.of(TEXT), List.of());
    changeFooter(
        bare,
        footer -> {
          footer
              .setSchema(List.of(footer.getSchema().get(0).setNum_children(0)))
              .unsetColumn_orders();
          footer.setRow_groups(List.of(new RowGroup(List.of(), 0, 0)));
        });
    Path guessed = write(dir.resolve("1"), List.of(new Column("v", Column.Type.DOUBLE)), List.of());
    write(dir.resolve("2"), List.of(TEXT), List.of(List.of("a")));
    assertThat(rows(dir, "")).containsExactly("{'v':'a'}");
    assertThat(types(guessed, "")).containsExactly("double");
  }

  @Test
  void infinityStaysInfiniteInAWiderType() throws IOException {
    Path file =
        write(
            dir.resolve("0"),
            List.of(new Column("t", Column.Type.INT64), new Column("d", Column.Type.INT32)),
            List.of(
                List.of(Long.MAX_VALUE, -Integer.MAX_VALUE),
                List.of(-Long.MAX_VALUE, Integer.MAX_VALUE)));
    changeFooter(
        file,
        footer -> {
          footer.getSchema().get(1).setConverted_type(ConvertedType.TIMESTAMP_MICROS);
          footer.getSchema().get(2).setConverted_type(ConvertedType.DATE);
        });
    write(
        dir.resolve("1"),
        List.of(new Column("t", Column.Type.TIMESTAMP_UTC, 0, 9)),
        List.of(List.of(Instant.EPOCH)));
    assertThat(rows(dir, "'types': {'d': 'timestamp'}"))
        .containsExactly(
            "{'t':'infinity','d':'-infinity'}",
            "{'t':'-infinity','d':'infinity'}",
            "{'t':'1970-01-01T00:00:00Z','d':null}");
  }

  @Test
  void farTimesAreReadAsTheyWereWritten() throws IOException {
    Path file =
        write(
            dir.resolve("f"),
            List.of(
                new Column("i", Column.Type.INT96),
                new Column("t", Column.Type.TIMESTAMP, 0, 6),
                new Column("d", Column.Type.DATE)),
            List.of(
                List.of(
                    Instant.parse("0001-01-01T00:00:00Z"),
                    LocalDateTime.MIN,
                    LocalDate.of(1, 1, 1)),
                List.of(Instant.parse("9999-12-31T23:59:59Z"), LocalDateTime.MAX, LocalDate.MAX)));
    assertThat(rows(file, ""))
        .containsExactly(
            "{'i':'0001-01-01T00:00:00Z','t':'-infinity','d':'0001-01-01'}",
            "{'i':'9999-12-31T23:59:59Z','t':'infinity','d':'infinity'}");
  }

  @Test
  void anIntegerInsideAStructIsNotRoundedUnasked() throws IOException {
    for (Column.Type type : List.of(Column.Type.INT64, Column.Type.DOUBLE)) {
      write(
          dir.resolve(type.name()),
          List.of(Column.nested("s", Column.Type.STRUCT, List.of(new Column("x", type)))),
          List.of(List.of(Map.of("x", (1L << 53) + 1))));
    }
    assertThatThrownBy(() -> rows(dir, "")).hasMessageContaining("'9007199254740993' in 's.x'");
    assertThat(rows(dir, "'types': {'s.x': 'double'}")).hasSize(2);
  }

  @Test
  void floatsAreWrittenInTheOrderThatEveryReaderKnows() throws IOException {
    Path file =
        write(
            dir.resolve("f"),
            List.of(
                new Column("d", Column.Type.DOUBLE),
                new Column("f", Column.Type.FLOAT),
                new Column("h", Column.Type.HALF)),
            List.of(List.of(1.5, 1.5f, 1.5f), List.of(Double.NaN, 2f, 2f), List.of(-1.0, 3f, 3f)));
    assertThat(footer(file).getColumn_orders()).hasSize(3).allMatch(ColumnOrder::isSetTYPE_ORDER);
    assertThat(rows(file, "'where': 'd > 2', 'select': ['f']")).containsExactly("{'f':2.0}");
  }

  /**
   * A file as pyarrow writes it, where only the dictionary's order tells that of the categories.
   */
  private Path categories(String name, String... values) throws IOException {
    Path file =
        write(dir.resolve(name), List.of(TEXT), Arrays.stream(values).map(List::of).toList());
    Field field =
        new Field(
            "v",
            new FieldType(true, ArrowType.Utf8.INSTANCE, new DictionaryEncoding(0, true, null)),
            List.of());
    return changeFooter(
        file,
        footer ->
            footer.addToKey_value_metadata(
                new KeyValue(ParquetFormat.ARROW_SCHEMA)
                    .setValue(ArrowSchemas.encode(List.of(field)))));
  }

  @Test
  void anOrderedCategoryKeepsAllItsValuesInTheirOrderWhateverRowsAreWritten() throws IOException {
    categories("0", "low", "high");
    categories("1", "low", "mid", "high");
    List<List<String>> nulls = new ArrayList<>(List.of(Arrays.asList((String) null)));
    for (List<List<String>> rows : List.of(List.of(List.of("high"), List.of("low")), nulls)) {
      Column written = columns(write(out.resolve("f"), columns(dir), rows)).get(0);
      assertThat(Categories.of(written))
          .containsExactly(new Categories(List.of("low", "mid", "high"), true));
    }
    assertThatThrownBy(() -> write(out.resolve("f"), columns(dir), List.of(List.of("new"))))
        .hasMessageContaining("--type v=text");
  }

  @Test
  void categoriesInTwoOrdersCanBeReadButNotWritten() throws IOException {
    categories("0", "a", "b");
    categories("1", "b", "a");
    assertThat(rows(dir, "")).hasSize(4);
    assertThatThrownBy(() -> write(out.resolve("f"), columns(dir), List.of()))
        .hasMessageContaining("'v' is an ordered category");
  }

  @Test
  void aBlockOfHadoopsLz4MayHaveSeveralChunks() throws IOException {
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    DataOutputStream framed = new DataOutputStream(page);
    for (List<String> block :
        List.of(
            List.of("a".repeat(300), "bc".repeat(50), "d"), List.of("end"), List.<String>of())) {
      framed.writeInt(String.join("", block).length());
      for (String chunk : block) {
        byte[] packed = new byte[1000];
        int size =
            new Lz4Compressor()
                .compress(
                    chunk.getBytes(StandardCharsets.UTF_8),
                    0,
                    chunk.length(),
                    packed,
                    0,
                    packed.length);
        framed.writeInt(size);
        framed.write(packed, 0, size);
      }
    }
    Slice unpacked = Slice.of(new byte[404], 0, 404);
    Codecs.unpack(CompressionCodecName.LZ4, new Bytes().put(page.toByteArray()), unpacked);
    assertThat(unpacked.toString()).isEqualTo("a".repeat(300) + "bc".repeat(50) + "dend");
  }
}
