package dev.tenon.engine.steps;

import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The number of rows, or of values that are not null. */
final class Count extends Statistic<Long> {
  /** It is null where every place counts. */
  private final int @Nullable [] before;

  Count(Column column, @Nullable Vector values) {
    super(column);
    before =
        values == null || !values.hasNulls()
            ? null
            : countsBefore(values.size, place -> values.entry(place) >= 0);
  }

  int between(int from, int to) {
    return before == null ? to - from : before[to] - before[from];
  }

  @Override
  Long of(int from, int to) {
    return (long) between(from, to);
  }

  @Override
  Long plus(Long earlier, Long later) {
    return earlier + later;
  }

  @Override
  Object result(Long state) {
    return state;
  }

  @Override
  void save(Long state, DataOutput out) throws IOException {
    out.writeLong(state);
  }

  @Override
  Long restore(DataInput in) throws IOException {
    return in.readLong();
  }

  @Override
  Vector over(int[] from, int[] to) {
    long[] counts = new long[from.length];
    for (int row = 0; row < counts.length; row++) {
      counts[row] = between(from[row], to[row]);
    }
    return Vector.of(counts);
  }
}
