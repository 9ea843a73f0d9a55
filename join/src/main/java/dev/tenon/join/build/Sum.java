package dev.tenon.join.build;

import static java.util.Objects.requireNonNull;

import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Span;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sums and means, as differences of running totals. Those are exact, for floats too, which count as
 * integers times a power of two. So a result is rounded once, and depends on no row outside its
 * range.
 */
final class Sum implements Statistics.Running {
  private static final int FRACTION_BITS = 52;

  /** A double holds integers of a little more than this. */
  private static final int MOST_BITS = 1000;

  private final boolean mean;
  private final boolean floating;
  private final Column source;
  private final int digits;

  /** Of all values; and for floats, of those that are infinite upwards, and downwards. */
  private final List<Statistics.Count> counts = new ArrayList<>();

  /** The totals count in two to this power. */
  private final int unit;

  private final BigInteger[] totals;
  private BigInteger sum = BigInteger.ZERO;
  private int exponent;

  Sum(Column source, @Nullable Object[] values, boolean mean) {
    this.source = source;
    this.mean = mean;
    floating = source.type().isFloating();
    digits =
        Statistics.result(new Step.Measure("", Step.Statistic.SUM, "", Span.ZERO), source, false)
            .size();
    counts.add(new Statistics.Count(Statistics.countsBefore(values, value -> true)));
    for (double infinity :
        floating
            ? List.of(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)
            : List.<Double>of()) {
      counts.add(
          new Statistics.Count(
              Statistics.countsBefore(values, value -> asDouble(value) == infinity)));
    }
    unit =
        !floating
            ? 0
            : Arrays.stream(values)
                .filter(Objects::nonNull)
                .mapToDouble(Sum::asDouble)
                .filter(value -> value != 0 && Double.isFinite(value))
                .mapToInt(Sum::lastBit)
                .min()
                .orElse(0);
    totals = new BigInteger[values.length + 1];
    totals[0] = BigInteger.ZERO;
    for (int place = 0; place < values.length; place++) {
      Object value = values[place];
      totals[place + 1] = value == null ? totals[place] : totals[place].add(units(value));
    }
  }

  private static double asDouble(Object value) {
    return ((Number) value).doubleValue();
  }

  /** The power of two that a double is a whole multiple of. */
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
  public void clear() {
    for (int at = 0; at < counts.size(); at++) {
      counts.get(at).clear();
    }
    sum = BigInteger.ZERO;
    exponent = unit;
  }

  @Override
  public void add(int from, int to) {
    for (int at = 0; at < counts.size(); at++) {
      counts.get(at).add(from, to);
    }
    int finer = Math.min(exponent, unit);
    sum =
        sum.shiftLeft(exponent - finer)
            .add(totals[to].subtract(totals[from]).shiftLeft(unit - finer));
    exponent = finer;
  }

  @Override
  public void save(DataOutput out) throws IOException {
    for (Statistics.Count count : counts) {
      count.save(out);
    }
    out.writeInt(exponent);
    Statistics.putSized(sum.toByteArray(), out);
  }

  @Override
  public void restore(DataInput in) throws IOException {
    for (Statistics.Count count : counts) {
      count.restore(in);
    }
    exponent = in.readInt();
    sum = new BigInteger(Statistics.sized(in));
  }

  @Override
  public @Nullable Object result() {
    if (mean) {
      long values = counts.get(0).count;
      return values == 0 ? null : rounded() / StrictMath.pow(10, source.scale()) / values;
    }
    if (digits == 0) {
      return floating ? (Object) rounded() : (Object) sum.longValueExact();
    }
    BigDecimal decimal = new BigDecimal(sum, source.scale());
    if (decimal.precision() > digits) {
      throw new ArithmeticException();
    }
    return decimal;
  }

  private double rounded() {
    if (floating && counts.get(1).count + counts.get(2).count > 0) {
      return (counts.get(1).count > 0 ? Double.POSITIVE_INFINITY : 0)
          + (counts.get(2).count > 0 ? Double.NEGATIVE_INFINITY : 0);
    }
    BigInteger size = sum.abs();
    int cut = Math.max(0, size.bitLength() - MOST_BITS);
    // A last bit stands for whatever is cut off, so that it cannot look like a tie.
    BigInteger kept =
        cut > 0 && size.getLowestSetBit() < cut
            ? size.shiftRight(cut).setBit(0)
            : size.shiftRight(cut);
    return sum.signum() * Math.scalb(kept.doubleValue(), exponent + cut);
  }
}
