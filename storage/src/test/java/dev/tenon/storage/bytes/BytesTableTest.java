package dev.tenon.storage.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class BytesTableTest {
  @Test
  void keysKeepTheirIdsWhetherOrNotAllHaveOneLength() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int width = random.nextInt(4);
      int firstOdd = random.nextInt(150);
      BytesTable table = new BytesTable(random.nextInt(20), 0);
      Map<String, Integer> expected = new HashMap<>();
      for (int at = 0; at < 100; at++) {
        String key = key(random, at < firstOdd ? width : random.nextInt(4));
        expected.putIfAbsent(key, expected.size());
        assertThat(table.add(slice(key))).as("seed %d", seed).isEqualTo(expected.get(key));

        String sought = key(random, random.nextInt(4));
        assertThat(table.find(slice(sought)))
            .as("seed %d", seed)
            .isEqualTo(expected.getOrDefault(sought, BytesTable.ABSENT));
      }
      expected.forEach((key, id) -> assertThat(table.text(id)).isEqualTo(key));
    }
  }

  private static String key(Random random, int length) {
    return random.ints(length, 0, 5).mapToObj(Integer::toString).collect(Collectors.joining());
  }

  private static Slice slice(String key) {
    return new Bytes().put(key.getBytes(UTF_8));
  }
}
