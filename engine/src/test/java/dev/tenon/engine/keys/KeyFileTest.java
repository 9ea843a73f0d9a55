package dev.tenon.engine.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.engine.index.Moments;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
  private static final int PARTS = 5;

  @TempDir Path dir;

  private static List<Object> values(RowKeys rows, int row, long index) {
    return List.of(
        rows.keys.view(row, new Slice()).toString(),
        rows.tags(row, new Slice()).toString(),
        index,
        rows.origins[row],
        rows.places[row],
        rows.extents[row],
        rows.stamps[row],
        rows.times.micros[row],
        rows.times.nanos(row));
  }

  private static RowKeys row(Random random, int number) {
    RowKeys row =
        RowKeys.of(Bytes.of(number % 17 == 0 ? "" : "k".repeat(random.nextInt(200)) + number));
    return row.withKeys(row.keys, RowKeys.text(Bytes.of(number % 100 == 0 ? "tag" : "")))
        .withOrigins(random.nextLong() >>> (number / 80))
        .withPlaces(random.nextLong() >> (number / 80))
        .withExtents(random.nextLong())
        .withTimes(
            new Moments(new long[] {-7}, new long[] {number % 300 == 0 ? 999 : 0}),
            new long[] {random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE});
  }

  /** Returns the rows of each part. */
  private List<List<List<Object>>> write(Path file) throws IOException {
    Random random = new Random(1);
    List<List<List<Object>>> parts =
        Stream.<List<List<Object>>>generate(ArrayList::new).limit(PARTS).toList();
    try (KeyWriter out = new KeyWriter(Files.newOutputStream(file), PARTS, 0)) {
      for (int number = 0; number < 5000; number++) {
        int part = random.nextInt(PARTS - 1);
        if (random.nextInt(10) == 0) {
          out.skipTo(part, out.span(part) + 1);
        }
        RowKeys row = row(random, number);
        parts.get(part).add(values(row, 0, out.span(part)));
        out.append(part, row);
      }
    }
    return parts;
  }

  private static List<List<Object>> read(Path file, int part) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    for (KeyCursor cursor = Keys.of(Storage.anywhere(), file, part).open(); cursor.next(); ) {
      rows.add(values(cursor.rows(), cursor.row(), cursor.index()));
    }
    return rows;
  }

  @Test
  void eachPartComesBackAsItWasWritten() throws IOException {
    List<List<List<Object>>> parts = write(dir.resolve("keys"));
    for (int part = 0; part < PARTS; part++) {
      assertThat(read(dir.resolve("keys"), part)).isEqualTo(parts.get(part));
    }
  }

  @Test
  void aRowIsFoundByItsIndexInAnyFileAndAnyOrder() throws IOException {
    List<List<Object>> rows = write(dir.resolve("keys")).get(1);
    Segment.Ref part = new Segment.Ref("keys", 1);
    Keys keys = Keys.of(Storage.anywhere(), dir, List.of(part, part, part), 10);
    long span = keys.segments().get(0).span();
    Map<Object, Object> keyByIndex =
        rows.stream().collect(Collectors.toMap(row -> row.get(2), row -> row.get(0)));
    KeySeeker seeker = new KeySeeker(keys);
    for (long index : new Random(2).longs(300, 10, 3 * span + 50).toArray()) {
      KeyCursor found = seeker.seek(index);
      assertThat(found == null ? null : found.key().toString())
          .isEqualTo(index - 10 < 3 * span ? keyByIndex.get((index - 10) % span) : null);
    }
  }

  @Test
  void aSortKeepsTheOrderOfEqualRowsWithAnyMemory() throws IOException {
    List<List<Object>> rows = write(dir.resolve("keys")).get(0);
    for (long memory : new long[] {5000, 1 << 20}) {
      List<List<Object>> sorted = new ArrayList<>();
      KeySort.sort(
          Keys.of(Storage.anywhere(), dir.resolve("keys"), 0),
          KeySort.Order.ofKeys(),
          memory,
          dir,
          row -> sorted.add(values(row.rows(), row.row(), row.index())));
      assertThat(sorted)
          .isEqualTo(
              rows.stream().sorted(Comparator.comparing(row -> (String) row.get(0))).toList());
    }
  }

  /** The sample never changes, since a source's key files must open in every later version. */
  @Test
  void aStoredFileOfBatchesOpensWhole() throws Exception {
    assertThat(read(Path.of("src/test/resources/batches.keys"), 0))
        .containsExactly(
            List.of("first", "tag", 0L, 7L, 1L << 41, -5L, 4L, 9L, 999),
            List.of("", "", 2L, 300L, 0L, 0L, -4L, 9L, 0));
  }

  @Test
  void aFlippedBitIsNoticed() throws IOException {
    Path file = dir.resolve("keys");
    write(file);
    byte[] bytes = Files.readAllBytes(file);
    bytes[
            (int) Keys.of(Storage.anywhere(), file, 2).segments().get(0).chunks().get(1).offset()
                + 50] ^=
        1;
    Files.write(file, bytes);
    assertThatThrownBy(() -> read(file, 2)).hasMessageContaining("bad checksum");
  }
}
