package dev.tenon.engine.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
  private static final int PARTS = 5;

  @TempDir Path dir;

  private static List<Object> values(KeyRow row) {
    return List.of(
        row.key.toString(),
        row.index,
        row.origin,
        row.location,
        row.extent(),
        row.stamp,
        row.micros);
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
          out.skip(part);
        }
        KeyRow row = new KeyRow();
        Bytes key = Bytes.of("k".repeat(random.nextInt(200)) + number);
        row.key.set(key.array, 0, key.length);
        row.index = out.span(part);
        row.origin = random.nextLong() >>> random.nextInt(64);
        row.location = random.nextLong() >>> random.nextInt(64);
        row.setExtent(random.nextLong());
        row.stamp = random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE;
        row.micros = random.nextLong() >> random.nextInt(64);
        out.add(part, row);
        parts.get(part).add(values(row));
      }
    }
    return parts;
  }

  private static List<List<Object>> read(Path file, int part) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    for (KeyCursor cursor = Keys.of(Storage.anywhere(), file, part).open(); cursor.next(); ) {
      rows.add(values(cursor.row));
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
