package dev.tenon.api.feed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowOrderTest {
  /** The JDK's generator is SplitMix64, which the manual names for readers in other languages. */
  @Test
  void rowsAreSortedByTheTopBitsOfSplitMix64() {
    long[] draws = new SplittableRandom(42).longs(100_000).map(bits -> bits >>> 33).toArray();
    assertThat(RowOrder.of(42, draws.length))
        .isEqualTo(
            IntStream.range(0, draws.length)
                .boxed()
                .sorted(Comparator.comparingLong(row -> draws[row]))
                .mapToInt(row -> row)
                .toArray());
  }
}
