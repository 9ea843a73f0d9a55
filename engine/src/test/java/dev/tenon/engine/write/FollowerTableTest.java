package dev.tenon.engine.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.engine.scan.Allowance;
import dev.tenon.engine.scan.FollowerPart;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FollowerTableTest {
  private static FollowerPart thousandRows() {
    FollowerPart part = new FollowerPart(new Allowance(0, 0, () -> {}));
    Vector numbers = Vector.of(LongStream.range(0, 1000).toArray());
    part.batches.add(Batch.of(numbers, numbers, numbers));
    part.rows = 1000;
    part.bytes = 24_000;
    return part;
  }

  @Test
  void roomForAllExpectedRowsIsGrantedBeforeItIsMade() {
    FollowerTable.Builder table =
        new FollowerTable.Builder(new Allowance(1 << 20, 1 << 20, () -> {}), true);
    assertThatThrownBy(() -> table.take(thousandRows(), 0.01))
        .isInstanceOf(Allowance.Exceeded.class);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0.1})
  void onlyATableBeyondTheShareAsksForMore(double share) throws IOException {
    AtomicBoolean asked = new AtomicBoolean();
    FollowerTable.Builder table =
        new FollowerTable.Builder(new Allowance(1 << 20, 100_000, () -> asked.set(true)), true);
    table.take(thousandRows(), share);
    assertThat(asked.get()).isEqualTo(share < 1);
    assertThat(table.finish().bytes > 100_000).isEqualTo(share < 1);
  }
}
