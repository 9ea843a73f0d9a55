package dev.tenon.formats.rows;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tenon.storage.bytes.Slice;
import java.util.stream.DoubleStream;

/**
 * Reads the numbers that programs write, such as 12 and -0.25, straight from their bytes. Any other
 * form is left to {@link Numeral}. One thread uses one instance.
 */
public final class PlainNumber {
  /** A double holds each of these exactly. */
  private static final double[] TENS = DoubleStream.iterate(1, ten -> ten * 10).limit(23).toArray();

  private static final long MOST_EXACT = 1L << 53;

  /** With one more digit, a larger number could come near the end of a long. */
  private static final long MOST_BEFORE_A_DIGIT = 900_000_000_000_000_000L;

  private Slice text = new Slice();
  private boolean negative;

  /** All digits, without the sign and the point. */
  private long digits;

  /** How many of them follow the point. */
  private int scale;

  /** Returns whether a text is such a number. The text must not change while the number is used. */
  public boolean read(Slice cell) {
    text = cell;
    int end = cell.offset + cell.length;
    negative = cell.length > 0 && cell.array[cell.offset] == '-';
    int first = cell.offset + (negative ? 1 : 0);
    digits = 0;
    int point = takeDigits(first, end);
    // A zero in front makes a code of it, and minus zero is no integer.
    if (point == first
        || (cell.array[first] == '0' && (point > first + 1 || (negative && point == end)))) {
      return false;
    }
    scale = Math.max(0, end - point - 1);
    return point == end
        || (cell.array[point] == '.'
            && scale > 0
            && scale < TENS.length
            && takeDigits(point + 1, end) == end);
  }

  /** Returns the place at which it has stopped. */
  private int takeDigits(int from, int end) {
    byte[] bytes = text.array;
    long all = digits;
    int at = from;
    for (; at < end && bytes[at] >= '0' && bytes[at] <= '9' && all < MOST_BEFORE_A_DIGIT; at++) {
      all = all * 10 + bytes[at] - '0';
    }
    digits = all;
    return at;
  }

  public boolean hasPoint() {
    return scale > 0;
  }

  /** Returns whether only zeros follow its point. */
  boolean isWhole() {
    long rest = digits;
    int zeros = 0;
    for (; zeros < scale && rest % 10 == 0; zeros++) {
      rest /= 10;
    }
    return zeros == scale;
  }

  /** The number must have no point. */
  public long integer() {
    return negative ? -digits : digits;
  }

  /** Returns the nearest double. */
  public double real() {
    if (digits > MOST_EXACT) {
      return NumberInput.parseDouble(text.toString(), true);
    }
    // Both numbers are exact, so their quotient is rounded just once.
    double size = digits / TENS[scale];
    return negative ? -size : size;
  }

  /** Returns true only if a binary number, rounded to as many digits, gives this one back. */
  boolean isKeptBy(double binary) {
    // A double may not hold all digits, so what it lacks of them is taken off separately.
    double rounded = (double) digits;
    double error =
        Math.fma(Math.abs(binary), TENS[scale], -rounded) - (double) (digits - (long) rounded);
    // The error counts in units of the last digit. One near a half is left to exact arithmetic.
    return Math.abs(error) < 0.49;
  }
}
