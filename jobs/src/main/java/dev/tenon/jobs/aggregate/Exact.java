package dev.tenon.jobs.aggregate;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A decimal number that is never rounded, so that a sum does not depend on the order of its terms.
 * It changes in place, and allocates nothing while its digits fit a long.
 */
final class Exact {
  /** So many decimal digits always fit a long. */
  static final int LONG_DIGITS = 18;

  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();
  private static final long NO_FIT = Long.MIN_VALUE;
  private static final int BIG = -1;

  private long digits;

  /** From 0 to {@link #LONG_DIGITS}. */
  private int scale;

  /** When present it is the value. */
  private @Nullable BigDecimal big;

  void set(long digits, int scale) {
    this.digits = digits;
    this.scale = scale;
    big = null;
  }

  void set(Exact other) {
    digits = other.digits;
    scale = other.scale;
    big = other.big;
  }

  void set(BigDecimal value) {
    BigDecimal plain = value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
    if (plain.precision() <= LONG_DIGITS && plain.scale() <= LONG_DIGITS) {
      set(plain.unscaledValue().longValueExact(), plain.scale());
    } else {
      big = plain;
    }
  }

  BigDecimal value() {
    return big == null ? BigDecimal.valueOf(digits, scale) : big;
  }

  void add(Exact other) {
    int common = Math.max(scale, other.scale);
    long own = digitsAt(common);
    long added = other.digitsAt(common);
    long sum = own + added;
    if (own == NO_FIT || added == NO_FIT || ((own ^ sum) & (added ^ sum)) < 0) {
      big = value().add(other.value());
    } else {
      digits = sum;
      scale = common;
    }
  }

  int order(Exact other) {
    int common = Math.max(scale, other.scale);
    long own = digitsAt(common);
    long others = other.digitsAt(common);
    return own == NO_FIT || others == NO_FIT
        ? value().compareTo(other.value())
        : Long.compare(own, others);
  }

  private long digitsAt(int wider) {
    if (wider == scale && big == null) {
      return digits;
    }
    long power = POWERS[wider - scale];
    long product = digits * power;
    return big == null && Math.multiplyHigh(digits, power) == product >> 63 ? product : NO_FIT;
  }

  void write(DataOutput out) throws IOException {
    if (big == null) {
      out.writeByte(scale);
      out.writeLong(digits);
    } else {
      out.writeByte(BIG);
      out.writeUTF(big.toString());
    }
  }

  void read(DataInput in) throws IOException {
    int stored = in.readByte();
    if (stored == BIG) {
      set(new BigDecimal(in.readUTF()));
    } else {
      set(in.readLong(), stored);
    }
  }
}
