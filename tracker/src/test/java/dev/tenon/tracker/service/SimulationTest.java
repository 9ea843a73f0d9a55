package dev.tenon.tracker.service;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dtenon.seed=N} starts at another seed, and {@code -Dtenon.seeds=N} runs more of them. */
class SimulationTest {
  static LongStream seeds() {
    return LongStream.iterate(Long.getLong("tenon.seed", 1), seed -> seed + 1)
        .limit(Long.getLong("tenon.seeds", 12));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void thePromisesHoldUnderFaults(long seed) {
    System.out.println("Simulation seed " + seed);
    new Simulation(seed, true).run();
  }

  @Test
  void withoutTheTokenCheckTheyDoNot() {
    assertThatThrownBy(
            () -> LongStream.range(1, 20).forEach(seed -> new Simulation(seed, false).run()))
        .hasMessage("Broken: only the current attempt's result is accepted");
  }
}
