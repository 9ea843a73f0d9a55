package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sums and means, as differences of running totals. Those are exact, for floats too, which count as
 * integers times a power of two. So a result is rounded once, and depends on no row outside its
 * range.
 */
final class Sum extends Statistic<Sum.State> {
  private static final int FRACTION_BITS = 52;

  /** A double holds integers of a little more than this. */
  private static final int MOST_BITS = 1000;

  /**
   * Some values, whose finite ones add up to the sum times two to the exponent.
   *
   * @param above with {@code below}, how many of them are infinite that way
   */
  record State(long values, long above, long below, BigInteger sum, int exponent) {}

  private final boolean mean;
  private final boolean floating;
  private final Column source;
  private final Count values;
  private final int[] above;
  private final int[] below;

  /** The totals count in two to this power. */
  private final int unit;

  /** The totals of integers that cannot overflow. Where it is null, the large ones are used. */
  private final long @Nullable [] small;

  private final BigInteger[] large;

  Sum(Column column, Column source, Vector all, boolean mean) {
    super(column);
    this.source = source;
    this.mean = mean;
    floating = source.type().isFloating();
    values = new Count(column, all);
    small = source.type().isSigned() ? totals(all) : null;
    @Nullable Object[] objects = new Object[small == null ? all.size : 0];
    Arrays.setAll(objects, place -> VectorValues.of(source, all, place));
    int floats = floating ? objects.length : 0;
    above = countsBefore(floats, place -> asDouble(objects[place]) == Double.POSITIVE_INFINITY);
    below = countsBefore(floats, place -> asDouble(objects[place]) == Double.NEGATIVE_INFINITY);
    unit =
        Arrays.stream(objects, 0, floats)
            .mapToDouble(Sum::asDouble)
            .filter(value -> value != 0 && Double.isFinite(value))
            .mapToInt(Sum::lastBit)
            .min()
            .orElse(0);
    large = new BigInteger[objects.length + 1];
    large[0] = BigInteger.ZERO;
    for (int place = 0; place < objects.length; place++) {
      Object value = objects[place];
      large[place + 1] = value == null ? large[place] : large[place].add(units(value));
    }
  }

  private static long @Nullable [] totals(Vector all) {
    long[] totals = new long[all.size + 1];
    for (int from = 0; from < all.size; from += Batch.ROWS) {
      if (!addUp(all.slice(from, Math.min(all.size, from + Batch.ROWS)).longs(), totals, from)) {
        return null;
      }
    }
    return totals;
  }

  /** Returns false if a number is so large that a total could overflow. */
  private static boolean addUp(long[] numbers, long[] totals, int from) {
    long most = Long.MAX_VALUE / totals.length;
    for (int at = 0; at < numbers.length; at++) {
      if (numbers[at] > most || numbers[at] < -most) {
        return false;
      }
      totals[from + at + 1] = totals[from + at] + numbers[at];
    }
    return true;
  }

  private static double asDouble(@Nullable Object value) {
    return value == null ? 0 : ((Number) value).doubleValue();
  }

  /** Returns the power of two that a double is a whole multiple of. */
  private static int lastBit(double value) {
    return Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
  }

  private BigInteger units(Object value) {
    if (!floating) {
      return value instanceof BigDecimal decimal
          ? decimal.unscaledValue()
          : BigInteger.valueOf(requireNonNull(Cast.number(value)).longValue());
    }
    double number = asDouble(value);
    return number == 0 || !Double.isFinite(number)
        ? BigInteger.ZERO
        : BigInteger.valueOf((long) Math.scalb(number, -lastBit(number)))
            .shiftLeft(lastBit(number) - unit);
  }

  @Override
  Vector over(int[] from, int[] to) {
    if (small == null || mean) {
      return super.over(from, to);
    }
    long[] sums = new long[from.length];
    for (int row = 0; row < sums.length; row++) {
      sums[row] = small[to[row]] - small[from[row]];
    }
    return Vector.of(sums);
  }

  @Override
  State of(int from, int to) {
    return new State(
        values.between(from, to),
        floating ? above[to] - above[from] : 0,
        floating ? below[to] - below[from] : 0,
        small == null
            ? large[to].subtract(large[from])
            : BigInteger.valueOf(small[to] - small[from]),
        unit);
  }

  @Override
  State plus(State earlier, State later) {
    int finer = Math.min(earlier.exponent, later.exponent);
    return new State(
        earlier.values + later.values,
        earlier.above + later.above,
        earlier.below + later.below,
        earlier
            .sum
            .shiftLeft(earlier.exponent - finer)
            .add(later.sum.shiftLeft(later.exponent - finer)),
        finer);
  }

  @Override
  void save(State state, DataOutput out) throws IOException {
    out.writeLong(state.values);
    out.writeLong(state.above);
    out.writeLong(state.below);
    putSized(state.sum.toByteArray(), out);
    out.writeInt(state.exponent);
  }

  @Override
  State restore(DataInput in) throws IOException {
    return new State(
        in.readLong(), in.readLong(), in.readLong(), new BigInteger(sized(in)), in.readInt());
  }

  @Override
  @Nullable Object result(State state) {
    if (mean) {
      return state.values == 0
          ? null
          : rounded(state) / StrictMath.pow(10, source.scale()) / state.values;
    }
    if (column.type() != Column.Type.DECIMAL) {
      return floating ? (Object) rounded(state) : (Object) state.sum.longValueExact();
    }
    BigDecimal decimal = new BigDecimal(state.sum, source.scale());
    if (decimal.precision() > column.size()) {
      throw new ArithmeticException();
    }
    return decimal;
  }

  private static double rounded(State state) {
    if (state.above + state.below > 0) {
      return (state.above > 0 ? Double.POSITIVE_INFINITY : 0)
          + (state.below > 0 ? Double.NEGATIVE_INFINITY : 0);
    }
    BigInteger size = state.sum.abs();
    int cut = Math.max(0, size.bitLength() - MOST_BITS);
    // A last bit stands for whatever is cut off, so that it cannot look like a tie.
    BigInteger kept =
        cut > 0 && size.getLowestSetBit() < cut
            ? size.shiftRight(cut).setBit(0)
            : size.shiftRight(cut);
    return state.sum.signum() * Math.scalb(kept.doubleValue(), state.exponent + cut);
  }
}
