package dev.tenon.engine.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CityHash32Test {
  /** From python-cityhash: lengths that go round the main loop more than once. */
  @ParameterizedTest
  @CsvSource({"41,1084949008", "64,1324092068", "100,16049459"})
  void hashesLongKeys(int length, int hash) {
    Bytes key = new Bytes();
    IntStream.range(0, length).forEach(at -> key.put(at * 37));
    assertThat(CityHash32.of(key)).isEqualTo(hash);
  }

  @Test
  void givesFedlearnersHashes() throws IOException {
    Path vectors =
        Path.of(
            System.getProperty("tenon.home"), "../shared/data/fedlearner/cityhash32_vectors.tsv");
    assumeTrue(Files.exists(vectors), "the reference data is absent");
    List<String[]> lines =
        Files.readAllLines(vectors).stream().skip(1).map(line -> line.split("\t", -1)).toList();
    assertThat(lines)
        .hasSize(10)
        .allSatisfy(
            line -> {
              Slice key = new Slice();
              key.set(HexFormat.of().parseHex("ffff" + line[0] + "ff"), 2, line[0].length() / 2);
              assertThat(Integer.toUnsignedString(CityHash32.of(key))).isEqualTo(line[1]);
              assertThat(line[2]).isIn("-", Integer.toString(CityHash32.partition(key, 7)));
            });
  }
}
