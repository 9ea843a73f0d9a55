package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.Moments;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBytes;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The least, the greatest or the last value of a range, from a tree that knows the winner of each
 * half.
 */
final class Extreme extends Statistic<Extreme.Best> {
  /** A value with its row's time. The value is null where no row counts. */
  record Best(@Nullable Object value, long micros, int nanos) {}

  private final boolean least;
  private final Vector values;
  private final Moments times;

  /** Whether the rows' times decide, and not their values. */
  private final boolean byTime;

  /** By place, where the values decide. */
  private final @Nullable Object[] objects;

  /** Node n has the nodes 2n and 2n + 1 under it, and the second half are the places themselves. */
  private final int[] winners;

  /** The flag says whether the values are the rows' own times. */
  Extreme(Column column, Step.Statistic statistic, Vector values, Moments times, boolean ownTime) {
    super(column);
    least = statistic == Step.Statistic.MIN;
    byTime = ownTime || statistic == Step.Statistic.LAST;
    this.values = values;
    this.times = times;
    objects = new Object[byTime ? 0 : values.size];
    Arrays.setAll(objects, place -> VectorValues.of(column, values, place));
    winners = new int[2 * values.size];
    for (int node = winners.length - 1; node > 0; node--) {
      int place = node - values.size;
      winners[node] =
          place < 0
              ? winner(winners[2 * node], winners[2 * node + 1])
              : values.entry(place) < 0 ? Vector.NULL : place;
    }
  }

  private int winner(int one, int other) {
    if (one == Vector.NULL || other == Vector.NULL) {
      return Math.max(one, other);
    }
    if (byTime) {
      return least ? Math.min(one, other) : Math.max(one, other);
    }
    return beats(requireNonNull(objects[one]), requireNonNull(objects[other])) ? one : other;
  }

  /** The values of a column have one class, but for large unsigned integers. */
  @SuppressWarnings("unchecked")
  private boolean beats(Object one, Object other) {
    int order =
        one.getClass() == other.getClass()
            ? ((Comparable<Object>) one).compareTo(other)
            : one instanceof BigDecimal ? 1 : -1;
    return least ? order < 0 : order > 0;
  }

  private int placeIn(int from, int to) {
    int place = Vector.NULL;
    for (int low = from + values.size, high = to + values.size;
        low < high;
        low = (low + 1) / 2, high /= 2) {
      place =
          winner(
              winner(place, low % 2 == 1 ? winners[low] : Vector.NULL),
              high % 2 == 1 ? winners[high - 1] : Vector.NULL);
    }
    return place;
  }

  @Override
  Vector over(int[] from, int[] to) {
    int[] places = new int[from.length];
    Arrays.setAll(places, row -> placeIn(from[row], to[row]));
    return values.pick(places);
  }

  @Override
  Best of(int from, int to) {
    int place = placeIn(from, to);
    return place < 0
        ? new Best(null, 0, 0)
        : new Best(VectorValues.of(column, values, place), times.micros[place], times.nanos(place));
  }

  @Override
  Best plus(Best earlier, Best later) {
    if (earlier.value == null || later.value == null) {
      return earlier.value == null ? later : earlier;
    }
    boolean wins =
        byTime
            ? (TimeWindow.compare(later.micros, later.nanos, earlier.micros, earlier.nanos) < 0)
                == least
            : beats(later.value, earlier.value);
    return wins ? later : earlier;
  }

  @Override
  @Nullable Object result(Best best) {
    return best.value;
  }

  @Override
  void save(Best best, DataOutput out) throws IOException {
    Bytes value = new Bytes();
    BatchBytes.write(
        ColumnsBuilder.row(List.of(column), Collections.singletonList(best.value)).compact(),
        value);
    putSized(value.copy(), out);
    out.writeLong(best.micros);
    out.writeShort(best.nanos);
  }

  @Override
  Best restore(DataInput in) throws IOException {
    Batch value = BatchBytes.read(ByteBuffer.wrap(sized(in)).order(ByteOrder.LITTLE_ENDIAN));
    return new Best(VectorValues.of(column, value.column(0), 0), in.readLong(), in.readShort());
  }
}
