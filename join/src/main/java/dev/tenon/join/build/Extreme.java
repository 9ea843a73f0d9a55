package dev.tenon.join.build;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.join.match.RowTimes;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The least, the greatest or the last value of a range, from a tree that knows the winner of each
 * half.
 */
final class Extreme implements Statistics.Running {
  private static final int NONE = -1;

  private final Step.Statistic statistic;
  private final @Nullable Object[] values;
  private final RowTimes times;

  /** Whether the rows' times decide, and not their values. */
  private final boolean byTime;

  private final RowFormat.ValueWriter writer;
  private final RowFormat.ValueReader reader;

  /** Node n has the nodes 2n and 2n + 1 under it, and the second half are the places themselves. */
  private final int[] winners;

  private @Nullable Object best;
  private long bestTime;
  private int bestNanos;

  Extreme(
      Step.Statistic statistic,
      Column source,
      @Nullable Object[] values,
      RowTimes times,
      boolean ownTime) {
    this.statistic = statistic;
    byTime = ownTime || statistic == Step.Statistic.LAST;
    this.values = values;
    this.times = times;
    writer = BuildLayout.PACKED.valueWriter(List.of(source));
    reader = BuildLayout.PACKED.valueReader(new Shape(Format.PARQUET, List.of(source)));
    winners = new int[2 * values.length];
    for (int node = winners.length - 1; node > 0; node--) {
      int place = node - values.length;
      winners[node] =
          place < 0
              ? winner(winners[2 * node], winners[2 * node + 1])
              : values[place] == null ? NONE : place;
    }
  }

  private int winner(int one, int other) {
    if (one == NONE || other == NONE) {
      return Math.max(one, other);
    }
    if (byTime) {
      return statistic == Step.Statistic.MIN ? Math.min(one, other) : Math.max(one, other);
    }
    return beats(requireNonNull(values[one]), requireNonNull(values[other])) ? one : other;
  }

  /** The values of a column have one class, but for large unsigned integers. */
  @SuppressWarnings("unchecked")
  private boolean beats(Object one, Object other) {
    int order =
        one.getClass() == other.getClass()
            ? ((Comparable<Object>) one).compareTo(other)
            : one instanceof BigDecimal ? 1 : -1;
    return statistic == Step.Statistic.MIN ? order < 0 : order > 0;
  }

  @Override
  public void clear() {
    best = null;
  }

  @Override
  public void add(int from, int to) {
    int place = NONE;
    for (int low = from + values.length, high = to + values.length;
        low < high;
        low = (low + 1) / 2, high /= 2) {
      place =
          winner(
              winner(place, low % 2 == 1 ? winners[low] : NONE),
              high % 2 == 1 ? winners[high - 1] : NONE);
    }
    Object value = place == NONE ? null : values[place];
    if (value != null
        && (best == null
            || (byTime
                ? (times.compare(place, bestTime, bestNanos) < 0)
                    == (statistic == Step.Statistic.MIN)
                : beats(value, best)))) {
      best = value;
      bestTime = times.micros(place);
      bestNanos = times.nanos(place);
    }
  }

  @Override
  public void save(DataOutput out) throws IOException {
    Bytes packed = new Bytes();
    writer.append(Collections.singletonList(best), packed);
    Statistics.putSized(packed.copy(), out);
    out.writeLong(bestTime);
    out.writeShort(bestNanos);
  }

  @Override
  public void restore(DataInput in) throws IOException {
    best = reader.read(new Bytes().put(Statistics.sized(in))).get(0);
    bestTime = in.readLong();
    bestNanos = in.readShort();
  }

  @Override
  public @Nullable Object result() {
    return best;
  }
}
