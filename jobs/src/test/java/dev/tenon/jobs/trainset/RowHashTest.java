package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowHashTest {
  /** The numbers are the first eight bytes of a SHA-256, as Python's hashlib gives them. */
  @Test
  void aRowKeepsTheHashThatFinishedDaysHaveStoredWhateverRowCameBefore(@TempDir Path dir)
      throws IOException {
    RowHash hashes = new RowHash();
    Slice key = Bytes.of("k");
    // Of "k\\0-5\\0a\\0" + "2:12\\0b\\0" + "1:é".
    long both = 5181626240618596841L;
    // Of "k\\0-5\\0a\\0" + "2:12".
    long first = 7292928623298835161L;

    assertThat(hashes.of(key, -5, Map.of("b", "é", "a", 12L))).isEqualTo(both);
    assertThat(hashes.of(key, -5, Map.of("c", "", "a", "12"))).isEqualTo(first);
    assertThat(hashes.of(key, -5, Map.of("a", "12", "b", "é"))).isEqualTo(both);
    assertThat(hashes.of(key, -5, Map.of("a", 12L))).isEqualTo(first);
    assertThat(hashes.of(key, -5, Map.of("a", 12L, "b", "é", "c", ""))).isEqualTo(both);
    Path file = Files.writeString(dir.resolve("rows.csv"), "b,c,a\n\"é\",,12\n,,12\n");
    try (Rows rows =
        RowFiles.open(
            Storage.anywhere(),
            file,
            Reading.of(InputSpec.USUAL, List.of()).with(Reading.Use.FIELDS))) {
      for (long expected : List.of(both, first)) {
        assertThat(rows.next()).isTrue();
        assertThat(hashes.of(key, -5, rows, InputSpec.USUAL)).isEqualTo(expected);
        assertThat(hashes.of(key, -5, rows, InputSpec.USUAL.with("drop", List.of("b"))))
            .isEqualTo(first);
      }
    }
    InputSpec typed = InputSpec.USUAL.with("types", Map.of("a", "int64"));
    Files.writeString(file, "c,a\n,012\n");
    try (Rows rows =
        RowFiles.open(
            Storage.anywhere(), file, Reading.of(typed, List.of()).with(Reading.Use.FIELDS))) {
      assertThat(rows.next()).isTrue();
      assertThat(hashes.of(key, -5, rows, typed)).isEqualTo(first);
    }
  }
}
