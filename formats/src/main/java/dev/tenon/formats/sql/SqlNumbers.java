package dev.tenon.formats.sql;

import dev.tenon.formats.rows.Numeral;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Order, arithmetic, rounding and text of numbers, as DuckDB has them. */
final class SqlNumbers {
  private SqlNumbers() {}

  static Number whole(BigInteger value) {
    return value.bitLength() < Long.SIZE ? (Number) value.longValue() : new BigDecimal(value);
  }

  private static boolean isBinaryFraction(Number number) {
    return number instanceof Float || number instanceof Double;
  }

  private static @Nullable BigDecimal exact(Number number) {
    return isBinaryFraction(number) ? null : Numeral.exact(number);
  }

  private static boolean areSingle(Number one, Number other) {
    return (one instanceof Float || other instanceof Float)
        && !(one instanceof Double || other instanceof Double);
  }

  /** Beside a float, 0.1 is the float nearest to it. A NaN is greater than any number. */
  static int order(Number one, Number other) {
    BigDecimal left = isBinaryFraction(other) ? null : exact(one);
    BigDecimal right = left == null ? null : exact(other);
    if (left != null && right != null) {
      return left.compareTo(right);
    }
    // Adding zero makes the two zeros equal.
    return areSingle(one, other)
        ? Float.compare(one.floatValue() + 0f, other.floatValue() + 0f)
        : Double.compare(one.doubleValue() + 0d, other.doubleValue() + 0d);
  }

  /** The result is exact unless it is a quotient or a float takes part. By zero it is null. */
  static @Nullable Number calculate(Number one, char operator, Number other) {
    if ((operator == '/' || operator == '%') && other.doubleValue() == 0) {
      return null;
    }
    BigDecimal left = operator == '/' ? null : exact(one);
    BigDecimal right = left == null ? null : exact(other);
    if (left == null || right == null) {
      return areSingle(one, other)
          ? (Number) (float) calculate(one.floatValue(), operator, other.floatValue())
          : (Number) calculate(one.doubleValue(), operator, other.doubleValue());
    }
    return switch (operator) {
      case '+' -> left.add(right);
      case '-' -> left.subtract(right);
      case '*' -> left.multiply(right);
      default -> left.remainder(right);
    };
  }

  private static double calculate(double one, char operator, double other) {
    return switch (operator) {
      case '+' -> one + other;
      case '-' -> one - other;
      case '*' -> one * other;
      case '/' -> one / other;
      default -> one % other;
    };
  }

  /**
   * Rounds a number to an integer or a decimal type, and gives null where it does not fit.
   *
   * @param binary whether DuckDB would hold it as a float, whose halves round to an even integer
   */
  static @Nullable Number round(Number number, boolean binary, SqlType type) {
    boolean decimal = type.family() == SqlType.Family.DECIMAL;
    BigDecimal rounded;
    if (binary) {
      double scaled = number.doubleValue() * Math.pow(10, type.scale());
      rounded =
          Double.isFinite(scaled)
              ? new BigDecimal(scaled)
                  .setScale(0, decimal ? RoundingMode.HALF_UP : RoundingMode.HALF_EVEN)
                  .scaleByPowerOfTen(-type.scale())
              : null;
    } else {
      BigDecimal exact = Numeral.exact(number);
      rounded = exact == null ? null : exact.setScale(type.scale(), RoundingMode.HALF_UP);
    }
    if (rounded == null || decimal) {
      return rounded == null || rounded.precision() > type.size() ? null : rounded;
    }
    BigInteger whole = rounded.toBigInteger();
    boolean fits =
        type.family() == SqlType.Family.SIGNED
            ? whole.bitLength() < type.size()
            : whole.signum() >= 0 && whole.bitLength() <= type.size();
    return fits ? whole(whole) : null;
  }

  /** The shortest digits that give the float back. Java 17 sometimes prints one more. */
  static String textOfFloat(Number number) {
    double value = number.doubleValue();
    if (!Double.isFinite(value) || value == 0) {
      return Double.toString(value).toLowerCase(Locale.ROOT).replace("infinity", "inf");
    }
    BigDecimal shortest;
    int digits = 0;
    do {
      shortest = new BigDecimal(value).round(new MathContext(++digits, RoundingMode.HALF_EVEN));
    } while ((number instanceof Float ? shortest.floatValue() : shortest.doubleValue()) != value);
    int exponent = shortest.precision() - shortest.scale() - 1;
    return exponent < -4 || exponent > 15
        ? String.format(
            Locale.ROOT,
            "%se%+03d",
            shortest.scaleByPowerOfTen(-exponent).stripTrailingZeros().toPlainString(),
            exponent)
        : shortest.setScale(Math.max(1, shortest.scale())).toPlainString();
  }
}
