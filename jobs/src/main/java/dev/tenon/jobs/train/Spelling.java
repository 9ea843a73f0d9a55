package dev.tenon.jobs.train;

import java.math.BigDecimal;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A whole number as a model knows it. One blank turns a pandas column of integers into floats, so
 * the category or entity that was trained as 7 is scored as 7.0, or the other way round.
 */
final class Spelling {
  /** Integers and floats as programs write them. With a leading zero it is a code. */
  private static final Pattern NUMBER =
      Pattern.compile("(0|-?[1-9]\\d{0,14})(\\.0)?|-?[1-9]\\.\\d{1,14}E([7-9]|1[0-4])");

  private Spelling() {}

  /** The name itself, unless only another way to write its number is known. */
  static String among(Predicate<String> known, String name) {
    if (known.test(name) || !NUMBER.matcher(name).matches()) {
      return name;
    }
    BigDecimal number = new BigDecimal(name).stripTrailingZeros();
    String digits = number.toPlainString();
    return number.scale() > 0
        ? name
        : Stream.of(digits, digits + ".0", Double.toString(number.doubleValue()))
            .filter(known)
            .findFirst()
            .orElse(name);
  }
}
