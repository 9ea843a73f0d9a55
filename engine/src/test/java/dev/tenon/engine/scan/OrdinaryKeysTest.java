package dev.tenon.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.rows.KeyValues;
import dev.tenon.storage.bytes.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrdinaryKeysTest {
  private static boolean isOrdinary(String key) {
    return OrdinaryKeys.has(Bytes.of("x" + key + "xxxxxxxx").copy(), 1, key.length());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "7",
        "-7",
        "1234567890123",
        "7.0",
        "-12345678.00",
        "4.12E+17",
        "4,1e+9",
        "NaN",
        "None",
        "null",
        "NIL",
        "n/a",
        "undefined",
        "Unknown",
        "<NA>",
        "2024-01-01T00:00Z",
        "2024-01-01 00:00:00",
        KeyValues.ZEROS
      })
  void aKeyThatMayMeanSomethingElseGetsACloserLook(String key) {
    assertThat(isOrdinary(key)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "d7599677879feaea",
        "u7",
        "user-12345",
        "north-12345",
        "123e4567-e89b-12d3-a456-426614174000"
      })
  void theUsualIdsNeedNone(String key) {
    assertThat(isOrdinary(key)).isTrue();
  }
}
