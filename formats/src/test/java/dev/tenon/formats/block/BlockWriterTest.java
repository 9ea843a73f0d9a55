package dev.tenon.formats.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import dev.tenon.api.Block;
import dev.tenon.api.join.Compression;
import dev.tenon.formats.jsonl.JsonLinesFormat;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockWriterTest {
  private static final int[] BATCH_SIZES = {1, 7, 4096};

  @TempDir Path dir;

  /** Each case lets another limit end most blocks: rows, bytes, or the 3 MiB of a meta's ids. */
  @ParameterizedTest
  @CsvSource({
    "NONE, 100, 1000000000, 20, 50",
    "NONE, 100000, 300000, 20, 2000",
    "GZIP, 100000, 300000, 20, 2000",
    "ZSTD, 100000, 300000, 20, 2000",
    "NONE, 100000, 1000000000, 16000, 50"
  })
  void aBlockEndsWithTheRowThatReachesALimitWhateverTheBatches(
      Compression compression, int maxRows, long maxBytes, int idBytes, int rowBytes)
      throws IOException {
    Random random = new Random(idBytes + rowBytes);
    List<String> ids = texts(random, idBytes);
    List<String> lines =
        texts(random, rowBytes).stream().map(text -> "{\"a\":\"" + text + "\"}\n").toList();
    List<Integer> expected = new ArrayList<>();
    int rows = 0;
    long bytes = 0;
    long listed = 0;
    for (int row = 0; row < ids.size(); row++) {
      rows++;
      bytes += lines.get(row).length();
      listed += ids.get(row).length();
      if (rows == maxRows || bytes >= maxBytes || listed >= 3 << 20 || row == ids.size() - 1) {
        expected.add(rows);
        rows = 0;
        bytes = 0;
        listed = 0;
      }
    }
    BlockWriter.Settings settings =
        new BlockWriter.Settings(
            List.of(new DataFile.Form(JsonLinesFormat.INSTANCE, List.of(), compression)),
            true,
            true,
            maxRows,
            maxBytes);

    List<Block> first = null;
    for (int size : BATCH_SIZES) {
      BlockFolder folder = new BlockFolder(dir.resolve(size + "/data_block"));
      List<Block> blocks = write(folder, settings, ids, lines, size);

      assertThat(blocks).hasSizeGreaterThan(2).extracting(Block::rows).isEqualTo(expected);
      first = first == null ? blocks : first;
      assertThat(blocks).as("lengths and checksums").isEqualTo(first);
      StringBuilder data = new StringBuilder();
      for (Block block : blocks) {
        BlockName name = new BlockName("ds", 0, block.number());
        assertThat(folder.meta(name))
            .hasSameBinaryContentAs(new BlockFolder(dir.resolve("1/data_block")).meta(name));
        data.append(read(folder.data(0, block.id()), compression));
      }
      assertThat(data.toString()).isEqualTo(String.join("", lines));
    }
  }

  /** One in ten has a quote of the kind that a meta escapes and JSON does not. */
  private static List<String> texts(Random random, int longest) {
    return Stream.generate(
            () ->
                Long.toString(random.nextLong(), 36)
                    + (random.nextInt(10) == 0 ? "'" : "")
                    + "x".repeat(random.nextInt(longest)))
        .limit(1000)
        .toList();
  }

  private static String read(Path file, Compression compression) throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in =
            switch (compression) {
              case GZIP -> new GZIPInputStream(raw);
              case ZSTD -> new ZstdInputStream(raw);
              default -> raw;
            }) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private List<Block> write(
      BlockFolder folder,
      BlockWriter.Settings settings,
      List<String> ids,
      List<String> lines,
      int size)
      throws IOException {
    Storage storage = Storage.anywhere();
    Files.createDirectories(folder.metas(0));
    Path staging = Files.createTempDirectory(dir, "staging");
    BlockWriter.Cuts free =
        new BlockWriter.Cuts() {
          @Override
          public int recorded(int block) {
            return 0;
          }

          @Override
          public void record(int block, int rows) {}
        };
    try (BlockPublisher publisher =
            new BlockPublisher(storage, dir, List.of(folder), List.of(), blocks -> {});
        BlockWriter writer =
            new BlockWriter(
                storage, staging, settings, publisher, new BlockName("ds", 0, 0), 0, free)) {
      for (int from = 0; from < ids.size(); from += size) {
        int start = from;
        int count = Math.min(size, ids.size() - from);
        Bytes bytes = new Bytes();
        int[] starts = new int[count + 1];
        for (int row = 0; row < count; row++) {
          starts[row + 1] = bytes.put(Bytes.of(lines.get(from + row))).length;
        }
        long[] numbers = LongStream.range(from, from + count).toArray();
        writer.write(
            new MetaRows(
                Spans.gather(count, row -> Bytes.of(ids.get(start + row))),
                numbers,
                numbers,
                IntStream.range(from, from + count).map(row -> row % 3 - 1).toArray()),
            new Composed(bytes.array, starts));
      }
      writer.closeBlock();
      return publisher.finish();
    }
  }
}
