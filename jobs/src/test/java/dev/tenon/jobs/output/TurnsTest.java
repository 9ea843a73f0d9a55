package dev.tenon.jobs.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class TurnsTest {
  @Test
  void tasksOfOneRunShareATurnAndAnotherRunWaitsForIt() throws IOException {
    Turns turns = new Turns();
    List<String> done = new ArrayList<>();
    Runnable giveUp =
        () -> {
          throw new CancellationException();
        };
    turns.take(
        "a",
        giveUp,
        () -> {
          turns.take("a", giveUp, () -> done.add("a"));
          assertThatThrownBy(() -> turns.take("b", giveUp, () -> done.add("b too early")))
              .isInstanceOf(CancellationException.class);
        });
    turns.take("b", giveUp, () -> done.add("b"));
    assertThat(done).containsExactly("a", "b");
  }

  @Test
  void aThreadThatOutlivesItsTaskGetsNoTurnAndLeavesNoneTaken() throws IOException {
    Turns turns = new Turns();
    Turns.Turn ended = turns.new Turn("a", () -> {});
    ended.take();
    ended.take();
    try (Turns.Turn other = turns.new Turn("b", () -> {})) {
      assertThat(other.tryTake()).isFalse();
      ended.close();
      assertThatThrownBy(ended::take).isInstanceOf(InterruptedIOException.class);
      assertThat(other.tryTake()).isTrue();
    }
  }
}
