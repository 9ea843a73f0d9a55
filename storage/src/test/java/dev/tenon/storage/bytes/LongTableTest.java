package dev.tenon.storage.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LongTableTest {
  @Test
  void keysAreNumberedAsTheyFirstAppearWhetherTheyLieCloseOrApart() {
    Random random = new Random(1);
    long[] centres = {0, Long.MAX_VALUE, Long.MIN_VALUE, 1L << 40};
    for (int round = 0; round < 600; round++) {
      LongTable table = new LongTable(random.nextInt(3) * random.nextInt(3000));
      Map<Long, Integer> known = new HashMap<>();
      long centre = centres[round % centres.length];
      for (int reach = 1; reach < 10_000; reach *= 2 + random.nextInt(5)) {
        long[] added =
            random.longs(random.nextInt(200), -reach, reach).map(step -> centre + step).toArray();
        long[] sought =
            random.longs(100, -2L * reach, 2L * reach).map(step -> centre + step).toArray();

        assertThat(table.add(added))
            .isEqualTo(
                Arrays.stream(added)
                    .mapToInt(
                        key -> {
                          known.putIfAbsent(key, known.size());
                          return known.get(key);
                        })
                    .toArray());
        assertThat(table.find(sought, sought.length))
            .isEqualTo(
                Arrays.stream(sought)
                    .mapToInt(key -> known.getOrDefault(key, LongTable.ABSENT))
                    .toArray());
      }
      assertThat(table.size()).isEqualTo(known.size());
    }
  }

  @Test
  void keysAreHashedOnlyOnceTheySpanMoreThanTheLimit() {
    LongTable table = new LongTable(1000);
    table.add(new long[] {500, 1499, 1000});
    assertThat(table.isDense()).isTrue();

    table.add(499);

    assertThat(table.isDense()).isFalse();
    assertThat(table.key(table.add(1499))).isEqualTo(1499);
  }
}
