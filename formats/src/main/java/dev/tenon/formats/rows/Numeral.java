package dev.tenon.formats.rows;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number with the digits that a text file gave it, so that it is rounded only where it must be.
 */
public final class Numeral extends Number {
  private static final long serialVersionUID = 1;
  private static final Pattern FORM =
      Pattern.compile("(?i)nan|[-+]?(inf(inity)?|([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]{1,9})?)");

  /** Beyond it, exact arithmetic would take long. */
  private static final int MAX_SCALE = 1000;

  private final String text;

  private Numeral(String text) {
    this.text = text;
  }

  /** Null for a text that is no number. */
  public static @Nullable Numeral of(String cell) {
    String text = cell.strip();
    if (text.length() > MAX_SCALE || !FORM.matcher(text).matches()) {
      return null;
    }
    char last = Character.toLowerCase(text.charAt(text.length() - 1));
    return new Numeral(
        last == 'n'
            ? "NaN"
            : last == 'f' || last == 'y' ? (text.startsWith("-") ? "-" : "") + "Infinity" : text);
  }

  /**
   * A number as people would write it: 0.1 for the float nearest to that. Null if it is not finite.
   */
  public static @Nullable BigDecimal exact(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    if (number instanceof Long whole) {
      return BigDecimal.valueOf(whole);
    }
    BigDecimal value =
        Double.isFinite(number.doubleValue()) ? new BigDecimal(number.toString()) : null;
    return value == null || Math.abs(value.scale()) > MAX_SCALE ? null : value;
  }

  @Override
  public int intValue() {
    return (int) doubleValue();
  }

  @Override
  public long longValue() {
    return (long) doubleValue();
  }

  @Override
  public float floatValue() {
    return Float.parseFloat(text);
  }

  @Override
  public double doubleValue() {
    return Double.parseDouble(text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Numeral numeral && text.equals(numeral.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
