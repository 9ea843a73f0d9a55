package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RowHashTest {
  /** The numbers are the first eight bytes of a SHA-256, as Python's hashlib gives them. */
  @Test
  void aRowKeepsTheHashThatFinishedDaysHaveStoredWhateverRowCameBefore() {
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
  }
}
