package dev.tenon.formats.parquet;

import static dev.tenon.formats.WholeInput.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.rows.Column;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedFilesTest {
  @TempDir Path dir;

  @Test
  void anyDamageIsBadInputInWordsThatAUserCanRead() throws IOException {
    List<Column> columns =
        List.of(
            new Column("n", Column.Type.INT64),
            new Column("t", Column.Type.TIMESTAMP_UTC, 0, 6),
            new Column("u", Column.Type.UUID),
            Column.listOf("l", new Column("", Column.Type.TEXT)),
            Column.nested("s", Column.Type.STRUCT, List.of(new Column("x", Column.Type.DOUBLE))));
    List<List<Object>> rows =
        LongStream.range(0, 20)
            .mapToObj(
                n ->
                    List.of(
                        n,
                        Instant.ofEpochSecond(n),
                        new UUID(n, n),
                        List.of("a" + n % 3),
                        Map.of("x", n / 2.0)))
            .toList();
    Path file = dir.resolve("f.parquet");
    byte[] whole = Files.readAllBytes(ParquetFiles.write(file, columns, rows));
    int seeds = 400;
    int refused = 0;
    for (int seed = 0; seed < seeds; seed++) {
      Random random = new Random(seed);
      byte[] damaged = whole.clone();
      int from = seed % 3 == 0 ? 12 : ParquetFiles.footerStart(whole);
      for (int bytes = 1 + random.nextInt(2); bytes > 0; bytes--) {
        damaged[random.nextInt(from, damaged.length)] ^=
            (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt(256));
      }
      Files.write(file, damaged);
      try {
        rows(file, seed % 2 == 0 ? "" : "'where': 'n > 3 and s.x > 1'");
      } catch (TenonException e) {
        refused++;
        assertThat(e.code()).isEqualTo(ErrorCode.BAD_INPUT);
        assertThat(e.getMessage())
            .as("seed %d", seed)
            .contains("f.parquet")
            .doesNotContainPattern(
                "Cannot invoke|is null|Exception|java\\.|apache|out of bounds|heap");
      }
    }
    assertThat(refused).isGreaterThan(seeds / 3);
  }

  @Test
  void aPageThatTheHeapCannotHoldIsDamagedOnlyIfTheFooterDisagrees() throws IOException {
    Path file =
        ParquetFiles.write(
            dir.resolve("f"),
            List.of(new Column("b", Column.Type.BOOLEAN)),
            List.of(List.of(true)),
            Compression.ZSTD);
    byte[] whole = Files.readAllBytes(file);
    ByteArrayInputStream in = new ByteArrayInputStream(whole, 4, whole.length);
    PageHeader page = Util.readPageHeader(in);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(whole, 0, 4);
    Util.writePageHeader(page.setUncompressed_page_size(Integer.MAX_VALUE), out);
    in.transferTo(out);
    Files.write(file, out.toByteArray());
    ParquetFiles.changeFooter(
        file,
        footer -> {
          ColumnMetaData chunk = footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
          chunk.setTotal_compressed_size(
              chunk.getTotal_compressed_size() + out.size() - whole.length);
        });
    assertThatThrownBy(() -> rows(file, "")).hasMessageContaining("is damaged");
    ParquetFiles.changeFooter(
        file,
        footer ->
            footer
                .getRow_groups()
                .get(0)
                .getColumns()
                .get(0)
                .getMeta_data()
                .setTotal_uncompressed_size(1L << 31));
    assertThatThrownBy(() -> rows(file, ""))
        .hasMessageContainingAll("2,048 MiB", "-Xmx")
        .hasMessageNotContaining("damaged");
  }
}
