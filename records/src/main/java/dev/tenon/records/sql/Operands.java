package dev.tenon.records.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.InputSpec;
import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Numeral;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Untyped;
import dev.tenon.records.rows.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compares and calculates with {@link Values} that are not null. One thread uses one instance. */
final class Operands {
  private final Times cells;
  private final Times literals;
  private final Function<Object, @Nullable Number> numbers;

  /** Each text of a condition is read as a time once. */
  private final Map<Object, Instant> literalTimes = new HashMap<>();

  /** A text in quotes, or one that the condition calls a date or a timestamp. */
  record Quoted(String text, boolean time) {
    @Override
    public String toString() {
      return text;
    }
  }

  Operands(InputSpec spec, Function<Object, @Nullable Number> numbers) {
    this.numbers = numbers;
    String zone = requireNonNullElse(spec.zone(), "UTC");
    cells = new Times(zone, spec.timeFormat());
    literals = new Times(zone, null);
  }

  static boolean truth(Object value) {
    Boolean truth = Cast.truth(value);
    if (truth == null) {
      throw new SqlCondition.Unfit(value, "true or false");
    }
    return truth;
  }

  private Number number(Object value) {
    Number number =
        value instanceof Quoted quoted ? Cast.number(quoted.text()) : numbers.apply(value);
    if (number == null) {
      throw new SqlCondition.Unfit(value, "a number");
    }
    return number;
  }

  private static boolean isBinaryFraction(Number number) {
    return number instanceof Float || number instanceof Double;
  }

  static boolean isTime(Object value) {
    return (value instanceof Temporal && !(value instanceof LocalTime))
        || (value instanceof Quoted quoted && quoted.time());
  }

  int order(Object one, Object other) {
    if (one instanceof Long left && other instanceof Long right) {
      return Long.compare(left, right);
    }
    if (Values.isNested(one) || Values.isNested(other)) {
      throw new SqlCondition.Unfit(Values.isNested(one) ? one : other, "a single value");
    }
    if (isTime(one) || isTime(other)) {
      return instant(one).compareTo(instant(other));
    }
    if (one instanceof LocalTime || other instanceof LocalTime) {
      return timeOfDay(one).compareTo(timeOfDay(other));
    }
    if (one instanceof Boolean || other instanceof Boolean) {
      return Boolean.compare(truth(one), truth(other));
    }
    if (one instanceof Number
        || other instanceof Number
        || (one instanceof Untyped
            && other instanceof Untyped
            && numbers.apply(one) != null
            && numbers.apply(other) != null)) {
      return orderNumbers(number(one), number(other));
    }
    return ByteString.unsignedLexicographicalComparator().compare(bytes(one), bytes(other));
  }

  private static ByteString bytes(Object value) {
    return value instanceof ByteString bytes ? bytes : ByteString.copyFromUtf8(value.toString());
  }

  /** Beside a float, 0.1 is the float nearest to it. A NaN is greater than any number. */
  private static int orderNumbers(Number one, Number other) {
    BigDecimal left = isBinaryFraction(one) || isBinaryFraction(other) ? null : Numeral.exact(one);
    BigDecimal right = left == null ? null : Numeral.exact(other);
    if (left != null && right != null) {
      return left.compareTo(right);
    }
    boolean single =
        (one instanceof Float || other instanceof Float)
            && !(one instanceof Double || other instanceof Double);
    // Adding zero makes the two zeros equal.
    return single
        ? Float.compare(one.floatValue() + 0f, other.floatValue() + 0f)
        : Double.compare(one.doubleValue() + 0d, other.doubleValue() + 0d);
  }

  private Instant instant(Object value) {
    if (value instanceof Instant instant) {
      return instant;
    }
    return value instanceof Quoted
        ? literalTimes.computeIfAbsent(value, quoted -> read(literals, quoted.toString()))
        : read(cells, value);
  }

  private static Instant read(Times times, Object value) {
    if (!times.read(value)) {
      throw new SqlCondition.Unfit(value, "a time");
    }
    return Instant.EPOCH
        .plus(times.micros, ChronoUnit.MICROS)
        .plusNanos(
            value instanceof LocalDateTime local
                ? local.get(ChronoField.NANO_OF_SECOND) % 1000
                : 0);
  }

  private static LocalTime timeOfDay(Object value) {
    try {
      return value instanceof LocalTime time ? time : LocalTime.parse(value.toString());
    } catch (DateTimeException e) {
      throw new SqlCondition.Unfit(value, "a time of day");
    }
  }

  /** Exact, unless a float takes part. A division is a real one, and null by zero. */
  @Nullable Object calculate(Object one, char operator, Object other) {
    Number first = number(one);
    Number second = number(other);
    BigDecimal left = isBinaryFraction(first) ? null : Numeral.exact(first);
    BigDecimal right = isBinaryFraction(second) ? null : Numeral.exact(second);
    if ((operator == '/' || operator == '%') && second.doubleValue() == 0) {
      return null;
    }
    if (left == null || right == null) {
      return switch (operator) {
        case '+' -> first.doubleValue() + second.doubleValue();
        case '-' -> first.doubleValue() - second.doubleValue();
        case '*' -> first.doubleValue() * second.doubleValue();
        case '/' -> first.doubleValue() / second.doubleValue();
        default -> first.doubleValue() % second.doubleValue();
      };
    }
    return switch (operator) {
      case '+' -> left.add(right);
      case '-' -> left.subtract(right);
      case '*' -> left.multiply(right);
      case '/' -> left.divide(right, MathContext.DECIMAL128);
      default -> left.remainder(right);
    };
  }
}
