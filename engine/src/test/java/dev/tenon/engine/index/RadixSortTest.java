package dev.tenon.engine.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RadixSortTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 10, 11, 12, 22, 23, 43})
  void numbersComeInOrderAndTiesKeepTheirs(int bits) {
    Random random = new Random(bits);
    int count = random.nextInt(5000);
    long[] numbers = new long[count + 3];
    Arrays.setAll(numbers, at -> random.nextLong(1L << bits) << 20 | at);
    long[] expected = Arrays.stream(numbers, 0, count).sorted().toArray();

    assertThat(Arrays.copyOf(RadixSort.byBitsFrom(20, numbers, count), count)).isEqualTo(expected);
  }
}
