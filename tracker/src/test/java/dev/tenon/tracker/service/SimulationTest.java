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

    new JobSimulation(seed, true).run();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aSourceKeepsEachFileOnce(long seed) {
    new SourceSimulation(seed, true).run();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aFeedHasEachBlockAcknowledgedOnce(long seed) {
    new FeedSimulation(seed).run();
  }

  @Test
  void aLeaseThatIsCheckedOnlyBeforeTheWriteIsNotEnough() {
    assertThatThrownBy(
            () -> LongStream.range(1, 20).forEach(seed -> new SourceSimulation(seed, false).run()))
        .hasMessage("Broken: only the current attempt publishes");
  }

  @Test
  void withoutTheTokenCheckTheyDoNot() {
    assertThatThrownBy(
            () -> LongStream.range(1, 20).forEach(seed -> new JobSimulation(seed, false).run()))
        .hasMessage("Broken: only the current attempt's result is accepted");
  }
}
